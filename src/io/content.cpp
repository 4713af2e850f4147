#include "io/content.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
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
      R"([ _.]*(id|#|no\.?|nr\.?|num|number)?|#|no\.|nr\.?|((patient|subject|first|last|full|sur|family)[ _.]*)?name|u?subjid|unnamed: 0)",
      std::regex::icase);
  static const std::regex camel(".*[a-z]I[dD]");
  // "body mass index" is a measurement
  static const std::regex measure(".*[a-z][ _.-]index.*", std::regex::icase);
  return (matches(name, word) && !matches(name, measure)) || matches(name, camel);
}

std::string_view doubt_from(const std::string& name) {
  static const std::regex label("class|labels|target|y|diagnosis|outcome|status|species", std::regex::icase);
  return matches(name, label) ? "what may be the label" : "";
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
  const bool unbroken = numbers.size() >= 4 && numbers.back() - numbers[0] < static_cast<double>(numbers.size());
  const bool of_one_length = numbers[0] >= 1000 && numbers.back() < 10 * numbers[0];
  if (is_named_as_id(name) || (distinct && (unbroken || (enough && (rising || of_one_length)))))
    return {Content::numbers, "what may be ids", {}};
  return {Content::numbers, doubt_from(name), {}};
}

Content of_texts(const std::vector<std::string>& texts, const std::string& name, bool first) {
  if (std::ranges::all_of(texts, is_date)) return {Content::dates, "dates", texts[0]};
  const bool distinct = std::set(texts.begin(), texts.end()).size() == texts.size();
  const bool wordy = std::ranges::any_of(texts[0], [](unsigned char letter) { return std::isalpha(letter) != 0; });
  if (is_named_as_id(name) || (distinct && wordy && first)) return {Content::ids, "names", texts[0]};
  return {Content::text, doubt_from(name), texts[0]};
}

/// Each column's first values; and all of them, where only that tells whether they number the rows.
std::vector<Sample> samples_of(Sheet& sheet) {
  std::vector<Sample> samples(sheet.columns());
  std::vector<size_t> open(sheet.columns());
  std::iota(open.begin(), open.end(), size_t{0});
  for (size_t row = 0; row < sheet.rows() && !open.empty(); ++row) {
    const auto cells = sheet.row(row);
    if (cells.size() != samples.size()) continue;
    std::erase_if(open, [&](size_t column) {
      auto& [numbers, texts] = samples[column];
      const Cell& cell = cells[column];
      if (is_missing(cell)) return false;
      if (cell.number) numbers.push_back(*cell.number);
      if (!cell.number) texts.emplace_back(cell.text);
      return numbers.size() + texts.size() == sampled_rows &&
             (!may_number_rows(numbers, sheet.rows()) || may_number_rows(numbers, numbers.size()));
    });
  }
  return samples;
}

}  // namespace

bool is_missing(const Cell& cell) {
  constexpr std::array words = {"", "na", "n/a", "#n/a", "nan", "null", "?"};
  return !cell.number && std::ranges::count(words, lower(cell.text)) > 0;
}

std::vector<Content> contents_of(Sheet& sheet) {
  const std::vector<Sample> samples = samples_of(sheet);
  std::vector<Content> contents;
  for (const auto& [numbers, texts] : samples) {
    const std::string& name = sheet.name(contents.size());
    // pandas and R write their row index so
    const bool index = contents.empty() && name.empty() && sheet.columns() > 1 && !sheet.name(1).empty();
    if (!texts.empty() && (numbers.empty() || is_named_as_id(name))) {
      contents.push_back(of_texts(texts, name, contents.empty()));
    } else if (index && !numbers.empty() && std::ranges::all_of(numbers, is_whole)) {
      contents.push_back({Content::ids, "row numbers", {}});
    } else {
      contents.push_back(numbers.empty() ? Content{} : of_numbers(numbers, name));
    }
  }
  return contents;
}

}  // namespace graphveil::io
