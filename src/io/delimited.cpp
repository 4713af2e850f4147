#include "io/delimited.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <boost/tokenizer.hpp>
#include <map>

#include "graphveil/core/error.hpp"
#include "graphveil/io/archive.hpp"

namespace graphveil::io {
namespace {

constexpr size_t most_bytes = size_t{1} << 31;
constexpr char blanks = ' ';  // as a separator: any run of spaces and tabs

std::string read_text(const std::filesystem::path& path) {
  const auto check_size = [](size_t size) { require(size <= most_bytes, "a table may hold at most 2 GiB of text"); };
  if (std::filesystem::is_regular_file(path)) check_size(std::filesystem::file_size(path));
  std::string text;
  open_file(path).read([&](std::string_view block) { check_size(text.append(block).size()); });
  if (text.starts_with("\xFF\xFE")) {  // Excel's "Unicode text"
    const auto* units = reinterpret_cast<const char16_t*>(text.data());
    text = boost::locale::conv::utf_to_utf<char>(units, units + text.size() / 2);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  require(text.find('\0') == std::string::npos, "this is not a text table; save it as CSV");
  return text;
}

}  // namespace

Delimited::Delimited(const std::filesystem::path& path) : text_(read_text(path)) {
  find_records();
  require(!records_.empty(), "the file is empty");
  choose_separator();
}

void Delimited::find_records() {
  int64_t line = 1;
  int64_t first_line = 1;
  size_t start = 0;
  bool quoted = false;
  for (size_t at = 0; at <= text_.size(); ++at) {
    const char letter = at < text_.size() ? text_[at] : '\n';
    if (letter == '"') quoted = !quoted;
    if (letter != '\n' && (letter != '\r' || text_[at + 1] == '\n')) continue;
    ++line;
    if (quoted) continue;
    const std::string_view record = std::string_view(text_).substr(start, at - start);
    if (record.find_first_not_of(" \t\r,;|\"") != std::string_view::npos) records_.push_back({record, first_line});
    start = at + 1;
    first_line = line;
  }
  require(!quoted, "line {}: a quotation mark is never closed", first_line);
}

/// The separator on whose number of fields most records agree. Decimal commas are why the comma comes late.
void Delimited::choose_separator() {
  const size_t stride = records_.size() / 500 + 1;
  size_t best = 0;
  for (const char separator : {'\t', ';', '|', ',', blanks}) {
    std::map<size_t, size_t> records_by_width;
    size_t sampled = 0;
    for (size_t record = 0; record < records_.size(); record += stride, ++sampled) {
      ++records_by_width[split_with(record, separator).size()];
    }
    if (2 * records_by_width[1] > sampled) continue;
    for (const auto [width, count] : records_by_width) {
      // A title that happens to split alike must not tip the choice.
      if (width > 1 && (separator == separator_ ? count >= best : best == 0 || count > best + 2)) {
        best = count;
        separator_ = separator;
        width_ = width;
      }
    }
  }
}

const std::vector<std::string_view>& Delimited::split_with(size_t record, char separator) {
  const std::string_view text = records_[record].text;
  const std::string separators = separator == blanks ? " \t" : std::string(1, separator);
  fields_.clear();
  if (text.find('"') != std::string_view::npos) {
    const boost::tokenizer<boost::escaped_list_separator<char>, std::string_view::const_iterator> tokens(
        text.begin(), text.end(), {"", separators, "\""});
    unquoted_.assign(tokens.begin(), tokens.end());
    for (const std::string& field : unquoted_) fields_.push_back(trim(field));
  } else {
    for (size_t start = 0; start <= text.size();) {
      size_t end = start;
      while (end < text.size() && text[end] != separators.front() && text[end] != separators.back()) ++end;
      fields_.push_back(trim(text.substr(start, end - start)));
      start = end + 1;
    }
  }
  if (separator == blanks) std::erase(fields_, "");
  return fields_;
}

std::optional<double> Delimited::number(std::string_view field) {
  if (const auto plain = to_number(field)) {
    point_seen_ = point_seen_ || field.find('.') != std::string_view::npos;
    return plain;
  }
  const size_t comma = field.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  std::string pointed(field);
  pointed[comma] = '.';
  const auto value = to_number(pointed);
  if (value) {
    // 1,234 may be a thousand and more; 1,23 and 0,234 cannot.
    const bool could_be_thousands = field.size() - comma == 4 && std::abs(*value) >= 1 && std::abs(*value) < 1000;
    (could_be_thousands ? comma_seen_ : decimal_comma_seen_) = true;
  }
  return value;
}

}  // namespace graphveil::io
