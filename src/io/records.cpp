#include "io/records.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "graphveil/core/error.hpp"
#include "graphveil/core/record.hpp"

namespace graphveil::io {

Grid::Grid(size_t rows, size_t columns) : rows_(rows) {
  require(rows > 0 && columns > 0, "the table has no rows");
  require(columns <= most_columns && rows <= most_cells / columns,
          "{} rows of {} columns are beyond the limit of {} columns and {} cells", rows, columns, most_columns,
          most_cells);
  width = columns;
  numbers_.assign(rows * columns, std::numeric_limits<double>::quiet_NaN());
  texts_.resize(columns);
  cells_.resize(columns);
  kept_.resize(rows);
  std::iota(kept_.begin(), kept_.end(), size_t{0});
}

void Grid::set(size_t row, size_t column, double number) {
  if (std::isfinite(number)) {
    numbers_[row * width + column] = number;
  } else {
    set(row, column, std::isnan(number) ? "NaN" : to_text(number));
  }
}

void Grid::set(size_t row, size_t column, std::string_view text) {
  if (texts_[column].size() <= row) texts_[column].resize(row + 1);
  texts_[column][row] = trim(text);
  if (const auto number = to_number(trim(text))) numbers_[row * width + column] = *number;
}

void Grid::set_whole(size_t row, size_t column, int64_t number) {
  constexpr int64_t exact = int64_t{1} << 53;
  if (number > exact || number < -exact) {
    set(row, column, std::to_string(number));
  } else {
    set(row, column, static_cast<double>(number));
  }
}

void Grid::drop_blank_rows() {
  std::vector<size_t> filled;
  for (size_t row = 0; row < rows_; ++row) {
    if (!std::ranges::all_of(cells(row), &Cell::blank)) filled.push_back(row);
  }
  kept_ = std::move(filled);
}

std::span<const Cell> Grid::cells(size_t record) {
  const size_t row = kept_[record];
  for (size_t column = 0; column < width; ++column) {
    const double number = numbers_[row * width + column];
    cells_[column] = {row < texts_[column].size() ? texts_[column][row] : std::string_view(),
                      std::isnan(number) ? std::nullopt : std::optional(number)};
  }
  return cells_;
}

size_t choose_part(const std::vector<std::string>& names, const std::string& wanted, std::string_view kind,
                   const std::function<bool(size_t)>& filled) {
  if (!wanted.empty()) {
    if (const auto match = std::ranges::find(names, lower(wanted), lower); match != names.end())
      return match - names.begin();
    const double number = to_number(wanted).value_or(0);
    if (number < 1 || number > static_cast<double>(names.size())) throw InputError(unknown_word(kind, wanted, names));
    return static_cast<size_t>(number) - 1;
  }
  std::vector<std::string> candidates;
  size_t chosen = 0;
  for (size_t part = 0; part < names.size(); ++part) {
    if (!filled(part)) continue;
    candidates.push_back(excerpt(names[part]));
    chosen = part;
  }
  require(!candidates.empty(), "no {} holds a table", kind);
  require(candidates.size() == 1, "more than one {} may be the table; choose with --sheet from {}", kind,
          join(candidates, ", "));
  return chosen;
}

}  // namespace graphveil::io
