#include "graphveil/io/sheet.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "graphveil/core/error.hpp"
#include "graphveil/core/record.hpp"
#include "graphveil/core/stop.hpp"
#include "io/records.hpp"

namespace graphveil::io {
namespace {

constexpr size_t most_listed = 200;
constexpr double most_exact = 9e15;

std::unique_ptr<Records> read_records(const std::filesystem::path& path, const std::string& part) {
  std::string magic(4, '\0');
  if (std::filesystem::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  if (magic == "\xD0\xCF\x11\xE0") return read_xls(path, part);
  if (magic == "PK\3\4") return read_xlsx(path, part);
  if (magic == "\x89HDF") return read_hdf5(path, part);
  require(part.empty(), "this file has no sheets to choose from");
  return magic == "PAR1" ? read_parquet(path) : read_delimited(path);
}

bool is_number(const Cell& cell) { return cell.number.has_value(); }

/// Whether its numbers count from 0, as the names that pandas gives do, or are a run of years.
bool counts_columns(std::span<const Cell> cells) {
  std::vector<double> numbers;
  for (const Cell& cell : cells) {
    if (cell.number) numbers.push_back(*cell.number);
  }
  return numbers.size() >= 3 && (numbers[0] == 0 || (numbers[0] >= 1900 && numbers[0] < 2100)) &&
         std::ranges::adjacent_find(numbers, [](double first, double next) { return next != first + 1; }) ==
             numbers.end();
}

}  // namespace

std::string Cell::shown() const { return text.empty() && number ? value() : std::string(text); }

bool Cell::is_exact() const { return number && (std::abs(*number) <= most_exact || text.empty()); }

std::string Cell::value() const {
  if (!number || !is_exact()) return std::string(text);
  return std::abs(*number) <= most_exact && *number == std::floor(*number)
             ? std::to_string(static_cast<int64_t>(*number))
             : to_text(*number);
}

Sheet::Sheet(const std::filesystem::path& path, const std::string& part, const std::vector<std::string>& known_names)
    : records_(read_records(path, part)), names_(records_->names) {
  require(records_->width <= most_columns, "{} columns are beyond the limit of {}", records_->width, most_columns);
  if (names_.empty()) {
    find_header(known_names);
    find_footers();
  }
  names_.resize(records_->width);
  for (size_t column = 0; column < names_.size(); ++column) by_name_.emplace_back(lower(names_[column]), column);
  std::ranges::sort(by_name_);
}

Sheet::~Sheet() = default;

/// Skips titles, which fill too few columns. The next record is a header if it has a known name or no numbers.
void Sheet::find_header(const std::vector<std::string>& known_names) {
  const size_t width = records_->width;
  std::set<std::string> known;
  for (const std::string& name : known_names) {
    if (!name.empty() && !to_number(name)) known.insert(lower(name));
  }
  const auto has_known_name = [&](size_t index) {
    return std::ranges::any_of(record(index), [&](const Cell& cell) { return known.contains(lower(cell.text)); });
  };
  const auto is_header = [&](size_t index) {
    return index < records_->size() && (has_known_name(index) || std::ranges::none_of(record(index), is_number));
  };
  const auto is_title = [&](size_t index) {
    const bool above_header = is_header(index + 1) && !has_known_name(index);
    const auto cells = record(index);
    const size_t filled = cells.size() - std::ranges::count_if(cells, &Cell::blank);
    if (cells.empty() || cells[0].number) return false;
    if (above_header && filled < width) return true;
    return std::ranges::count_if(cells, is_number) <= 1 &&
           ((cells.size() != width && filled + 1 != width) || (filled == 1 && width > (cells[0].blank() ? 2U : 1U)));
  };
  for (; first_ < records_->size() && is_title(first_); ++first_)
    remarks_.push_back(place(0) + " is taken for a title");
  require(first_ < records_->size(), "the table has no rows");
  if (!is_header(first_)) {
    if (rows() < 2 || !counts_columns(record(first_)) || counts_columns(record(first_ + 1))) return;
    remarks_.push_back(place(0) + " counts the columns, and is taken for the header");
  }
  for (const Cell& cell : record(first_)) names_.push_back(cell.shown());
  require(names_.size() == width, "{}: the header has {} fields, but the rows have {}", place(0), names_.size(), width);
  require(++first_ < records_->size(), "the table has a header but no rows");
}

/// Last rows that begin with a word such as Total, which begins none of the first.
void Sheet::find_footers() {
  constexpr std::array words = {"total", "totals", "grand total", "sum", "mean", "average", "median", "sd"};
  const auto first_word = [&](size_t index) {
    const auto cells = row(index);
    const auto cell = std::ranges::find_if_not(cells, &Cell::blank);
    return cell == cells.end() ? "" : lower(cell->text.substr(0, cell->text.find(':')));
  };
  for (; rows() > 1 && std::ranges::count(words, first_word(rows() - 1)) > 0; ++footers_) {
    const std::string word = first_word(rows() - 1);
    for (size_t index = 0; index < std::min<size_t>(rows() - 1, 1000); ++index) {
      if (first_word(index) == word) return;
    }
    remarks_.push_back(
        formatted("{} begins with {}, and is taken for a summary and not a row", place(rows() - 1), excerpt(word)));
  }
}

/// Separators at the end of a record do not count.
std::span<const Cell> Sheet::record(size_t index) {
  const auto cells = records_->cells(index);
  const size_t width = records_->width;
  return cells.size() > width && std::ranges::all_of(cells.subspan(width), &Cell::blank) ? cells.first(width) : cells;
}

size_t Sheet::rows() const { return records_->size() - first_ - footers_; }
bool Sheet::is_aside(size_t column) const { return column + records_->aside >= columns(); }
std::span<const Cell> Sheet::row(size_t index) { return record(first_ + index); }
std::string_view Sheet::blank_complaint() const { return records_->blank_complaint; }

std::optional<size_t> Sheet::find(std::string_view name) const {
  const auto matches = std::ranges::equal_range(by_name_, lower(name), {}, &std::pair<std::string, size_t>::first);
  require(matches.size() <= 1, "{} columns are named {}", matches.size(), excerpt(name));
  if (!matches.empty()) return matches[0].second;
  const double number = to_number(name).value_or(0);
  if (number < 1 || number > static_cast<double>(columns()) || number != std::floor(number)) return std::nullopt;
  return static_cast<size_t>(number) - 1;
}

size_t Sheet::column_called(std::string_view name) const {
  if (const auto column = find(name)) return *column;
  require(!to_number(name), "there is no column {}: the table has columns 1 to {}", name, columns());
  require(std::ranges::count(names_, "") < std::ssize(names_),
          "the table has no header, so give column {} by its number", excerpt(name));
  throw InputError(unknown_word("column", name, names_));
}

std::string Sheet::place(size_t row) const { return formatted("{} {}", records_->unit, records_->line(first_ + row)); }

std::string Sheet::describe(size_t column) const {
  return formatted("column {}{}", column + 1, names_[column].empty() ? "" : " (" + excerpt(names_[column]) + ")");
}

std::span<const Cell> Pass::row(size_t index) {
  stop::check();
  row_ = index;
  const auto cells = sheet_.row(index);
  if (cells.size() == sheet_.columns()) return cells;
  fault(sheet_.columns(), formatted("expected {} fields, found {}", sheet_.columns(), cells.size()));
  return {};
}

double Pass::number(const Cell& cell, size_t column) {
  constexpr double largest = 1e100;  // squared distances and their products stay finite
  if (cell.number && std::abs(*cell.number) <= largest) {
    watch_marks(cell);
    return *cell.number;
  }
  fault(column, cell.blank() ? std::string(sheet_.blank_complaint())
                             : formatted("holds {}, which is {}", excerpt(cell.shown()),
                                         cell.number ? "beyond 1e100" : "not a finite number"));
  return 0;
}

/// 1,234 may be a thousand and more; 1,23 and 0,234 cannot.
void Pass::watch_marks(const Cell& cell) {
  const auto mark = std::ranges::find_if(cell.text, [](char letter) { return letter == '.' || letter == ','; });
  if (mark == cell.text.end()) return;
  const double size = std::abs(cell.number.value_or(0));
  const bool could_be_thousands = cell.text.end() - mark == 4 && size >= 1 && size < 1000;
  Marks& marks = *mark == '.' ? points_ : commas_;
  (could_be_thousands ? marks.doubtful : marks.decimal) = true;
}

void Pass::fault(size_t column, std::string_view what) {
  if (faults_.size() >= most_listed) {
    ++unlisted_[column];
    return;
  }
  fault(
      formatted("{}: {}{}", sheet_.place(row_), column < sheet_.columns() ? sheet_.describe(column) + " " : "", what));
}

void Pass::finish() {
  for (size_t column = 0; column < unlisted_.size(); ++column) {
    if (unlisted_[column] == 0) continue;
    fault(formatted("and {} more {}", unlisted_[column],
                    column < sheet_.columns() ? "in " + sheet_.describe(column) : "ragged rows"));
  }
  if ((commas_.doubtful && (points_.doubtful || points_.decimal || !commas_.decimal)) ||
      (points_.doubtful && commas_.decimal)) {
    fault(
        formatted("numbers such as 1{}234 may have a decimal mark or a thousands separator; save them without the "
                  "latter, and with decimal points",
                  commas_.doubtful && !commas_.decimal ? ',' : '.'));
  }
  require(faults_.empty(), "{}", join(faults_, "\n  "));
}

}  // namespace graphveil::io
