#include "io/content.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "graphveil/core/text.hpp"

namespace graphveil::io {
namespace {

constexpr size_t sampled_rows = 200;
constexpr size_t too_long_for_chance = 10;

struct Sample {
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

bool matches(const std::string& text, const std::regex& pattern) {
  constexpr size_t longest = 64;
  return text.size() <= longest && std::regex_match(text, pattern);
}

bool is_named_as_id(const std::string& name) {
  static const std::regex word(
      R"((.*[^a-z])?(id|ids|uid|uuid|mrn|index)([^a-z].*)?|(case|patient|subject|sample|record|row))"
      R"([ _.]*(id|#|no\.?|nr\.?|num|number)?|#|no\.|nr\.?|name|unnamed: 0)",
      std::regex::icase);
  static const std::regex camel(".*[a-z]I[dD]");
  // "body mass index" is a measurement
  static const std::regex measure(".*[a-z][ _.-]index.*", std::regex::icase);
  return (matches(name, word) && !matches(name, measure)) || matches(name, camel);
}

bool is_date(const std::string& text) {
  static const std::regex date(
      R"((\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{2,4}|\d{1,2}:\d\d).*)");
  return matches(text, date);
}

bool is_whole(double number) { return number == std::floor(number); }

/// As 20240131.
bool is_packed_date(double number) {
  if (number < 19000101 || number > 21001231) return false;
  const auto digits = static_cast<int>(number);
  return digits / 100 % 100 >= 1 && digits / 100 % 100 <= 12 && digits % 100 >= 1 && digits % 100 <= 31;
}

/// Whether they could be some of a shuffled table's row numbers.
bool may_number_rows(std::vector<double> numbers, size_t rows) {
  std::ranges::sort(numbers);
  return numbers.size() >= too_long_for_chance && std::ranges::adjacent_find(numbers) == numbers.end() &&
         std::ranges::all_of(numbers, is_whole) && numbers.back() - numbers.front() < static_cast<double>(rows);
}

Content of_numbers(std::vector<double> numbers, const std::string& name) {
  static const std::regex label_word("class|labels|target|y|diagnosis|outcome|status|species", std::regex::icase);
  static const std::regex date_word("(.*[^a-z])?(date|dob|timestamp)([^a-z].*)?", std::regex::icase);
  if (!std::ranges::all_of(numbers, is_whole))
    return {Content::numbers, matches(name, date_word) ? "what may be dates" : "", {}};
  const bool enough = numbers.size() >= too_long_for_chance;
  const bool rising = std::ranges::is_sorted(numbers);
  std::ranges::sort(numbers);
  const bool distinct = std::ranges::adjacent_find(numbers) == numbers.end();

  if (is_named_as_id(name) && distinct) return {Content::ids, "ids", {}};
  if (may_number_rows(numbers, numbers.size())) return {Content::ids, "row numbers", {}};
  if (matches(name, date_word) || std::ranges::all_of(numbers, is_packed_date))
    return {Content::numbers, "what may be dates", {}};
  if (is_named_as_id(name) ||
      (enough && distinct && (rising || (numbers[0] >= 1e5 && numbers.back() < 10 * numbers[0]))))
    return {Content::numbers, "what may be ids", {}};
  return {Content::numbers, matches(name, label_word) ? "what may be the label" : "", {}};
}

Content of_texts(const std::vector<std::string>& texts, const std::string& name, bool first) {
  if (std::ranges::all_of(texts, is_date)) return {Content::dates, "dates", texts[0]};
  const bool distinct = std::set(texts.begin(), texts.end()).size() == texts.size();
  const bool wordy = std::ranges::any_of(texts[0], [](unsigned char letter) { return std::isalpha(letter) != 0; });
  if (is_named_as_id(name) || (distinct && wordy && first)) return {Content::ids, "names", texts[0]};
  return {Content::text, "text", texts[0]};
}

}  // namespace

std::vector<Content> contents_of(Sheet& sheet) {
  std::vector<Sample> samples(sheet.columns());
  for (size_t row = 0; row < std::min(sheet.rows(), sampled_rows); ++row) {
    const auto cells = sheet.row(row);
    for (size_t column = 0; cells.size() == samples.size() && column < cells.size(); ++column) {
      const Cell& cell = cells[column];
      if (cell.number) samples[column].numbers.push_back(*cell.number);
      if (!cell.number && !cell.blank()) samples[column].texts.emplace_back(cell.text);
    }
  }
  std::vector<size_t> undecided;  // only the whole column tells
  for (size_t column = 0; column < samples.size(); ++column) {
    const std::vector<double>& numbers = samples[column].numbers;
    if (may_number_rows(numbers, sheet.rows()) && !may_number_rows(numbers, numbers.size()))
      undecided.push_back(column);
  }
  for (size_t row = sampled_rows; !undecided.empty() && row < sheet.rows(); ++row) {
    const auto cells = sheet.row(row);
    if (cells.size() != samples.size()) continue;
    for (const size_t column : undecided) samples[column].numbers.push_back(cells[column].number.value_or(0));
  }
  std::vector<Content> contents;
  for (auto& [numbers, texts] : samples) {
    const std::string& name = sheet.name(contents.size());
    if (!texts.empty() && (numbers.empty() || is_named_as_id(name))) {
      contents.push_back(of_texts(texts, name, contents.empty()));
    } else {
      contents.push_back(numbers.empty() ? Content{} : of_numbers(std::move(numbers), name));
    }
  }
  return contents;
}

}  // namespace graphveil::io
