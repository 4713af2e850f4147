// Delimited text, with its separator worked out.
#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <map>
#include <utility>

#include "graphveil/core/error.hpp"
#include "graphveil/io/archive.hpp"
#include "io/records.hpp"

namespace graphveil::io {
namespace {

constexpr size_t most_bytes = size_t{1} << 31;
constexpr char blanks = ' ';  // as a separator: any run of spaces and tabs

std::string read_text(const std::filesystem::path& path) {
  const auto check_size = [](size_t size) {
    require(size <= most_bytes, "a table may hold at most 2 GiB of text; save a larger one as Parquet or HDF5");
  };
  std::string text;
  if (std::filesystem::is_regular_file(path)) {
    check_size(std::filesystem::file_size(path));
    text.reserve(std::filesystem::file_size(path));
  }
  open_file(path).read([&](std::string_view block) { check_size(text.append(block).size()); });
  if (text.starts_with("\xFF\xFE")) {  // Excel's "Unicode text"
    const auto* units = reinterpret_cast<const char16_t*>(text.data());
    text = boost::locale::conv::utf_to_utf<char>(units, units + text.size() / 2);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  require(text.find('\0') == std::string::npos, "this is not a table in a format that graphveil reads; save it as CSV");
  return text;
}

/// Takes a decimal comma too.
std::optional<double> number_in(std::string_view field) {
  if (const auto plain = to_number(field)) return plain;
  const size_t comma = field.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  std::string pointed(field);
  pointed[comma] = '.';
  return to_number(pointed);
}

/// The place of the quotation mark that closes the one at `open`. Two in a row stand for one.
size_t closing_quote(std::string_view text, size_t open) {
  size_t at = text.find('"', open + 1);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

class Delimited final : public Records {
 public:
  explicit Delimited(const std::filesystem::path& path) : text_(read_text(path)) {
    unit = "line";
    find_records();
    require(!records_.empty(), "the file is empty");
    choose_separator();
  }

  [[nodiscard]] size_t size() const override { return records_.size(); }
  [[nodiscard]] size_t line(size_t record) const override { return records_[record].line; }

  std::span<const Cell> cells(size_t record) override {
    split(records_[record].text, separator_);
    for (Cell& cell : cells_) cell.number = number_in(cell.text);
    return cells_;
  }

 private:
  struct Record {
    std::string_view text;
    size_t line;
  };

  /// A quotation mark counts only at the start of a field, so 5" is plain text.
  void find_records() {
    const std::string_view text = text_;
    size_t line = 1;
    size_t first_line = 1;
    size_t start = 0;
    for (size_t at = 0; at <= text.size(); ++at) {
      const char letter = at < text.size() ? text[at] : '\n';
      if (letter > '"') continue;
      if (letter == '"' && (at == start || std::string_view(",;|\t ").find(text[at - 1]) != std::string_view::npos)) {
        const size_t end = closing_quote(text, at);
        require(end != std::string_view::npos, "line {}: a quotation mark is never closed", line);
        line += std::ranges::count(text.substr(at, end - at), '\n');
        at = end;
      }
      if (letter != '\n' && (letter != '\r' || text_[at + 1] == '\n')) continue;
      const std::string_view record = text.substr(start, at - start);
      if (record.find_first_not_of(" \t\r,;|\"") != std::string_view::npos) records_.push_back({record, first_line});
      start = at + 1;
      first_line = ++line;
    }
  }

  /// The separator on whose number of fields most records agree. Decimal commas are why the comma comes late.
  void choose_separator() {
    const size_t samples = std::clamp<size_t>(4'000'000 * records_.size() / text_.size(), 20, 500);
    const size_t stride = records_.size() / samples + 1;
    size_t best = 0;
    for (const char separator : {'\t', ';', '|', ',', blanks}) {
      std::map<size_t, size_t> records_by_width;
      size_t sampled = 0;
      for (size_t record = 0; record < records_.size(); record += stride, ++sampled) {
        split(records_[record].text, separator);
        ++records_by_width[cells_.size()];
      }
      if (2 * records_by_width[1] > sampled) continue;
      for (const auto [fields, count] : records_by_width) {
        // A title that happens to split alike must not tip the choice.
        if (fields > 1 && (separator == separator_ ? count >= best : best == 0 || count > best + 2)) {
          best = count;
          separator_ = separator;
          width = fields;
        }
      }
    }
    if (separator_ == '\t' && only_lines_up()) separator_ = blanks;
  }

  /// Whether every record has `width` values between its tabs, some of which are doubled.
  bool only_lines_up() {
    bool doubled = false;
    for (const Record& record : records_) {
      if (record.text.find(' ') != std::string_view::npos) return false;
      split(record.text, '\t');
      if (std::cmp_not_equal(std::ranges::count_if(cells_, std::not_fn(&Cell::blank)), width)) return false;
      doubled = doubled || cells_.size() > width;
    }
    return doubled;
  }

  void split(std::string_view text, char separator) {
    const char other = separator == blanks ? '\t' : separator;
    cells_.clear();
    unquoted_.clear();
    unquoted_.reserve(text.size());  // so that views of it stay valid
    for (size_t at = 0; at <= text.size(); ++at) {
      while (separator != blanks && at < text.size() && text[at] == ' ') ++at;
      const size_t closing = at < text.size() && text[at] == '"' ? closing_quote(text, at) : std::string_view::npos;
      const size_t start = std::exchange(at, closing == std::string_view::npos ? at : closing);
      while (at < text.size() && text[at] != separator && text[at] != other) ++at;
      const std::string_view field = trim(text.substr(start, at - start));
      if (field.empty() && separator == blanks) continue;
      const bool quoted = closing != std::string_view::npos && start + field.size() == closing + 1;
      cells_.push_back({quoted ? trim(unquote(field)) : field, {}});
    }
  }

  std::string_view unquote(std::string_view field) {
    const size_t start = unquoted_.size();
    for (size_t at = 1; at + 1 < field.size(); at += field[at] == '"' ? 2 : 1) unquoted_ += field[at];
    return std::string_view(unquoted_).substr(start);
  }

  std::string text_, unquoted_;
  std::vector<Record> records_;
  char separator_ = ',';
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<Records> read_delimited(const std::filesystem::path& path) { return std::make_unique<Delimited>(path); }

}  // namespace graphveil::io
