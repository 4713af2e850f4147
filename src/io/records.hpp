#pragma once

#include <functional>

#include "graphveil/io/sheet.hpp"

namespace graphveil::io {

constexpr size_t most_columns = 100'000;
constexpr size_t most_cells = 500'000'000;

/// What a format has to give: its records, without the blank ones.
class Records {
 public:
  Records() = default;
  virtual ~Records() = default;
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  [[nodiscard]] virtual size_t size() const = 0;
  /// Its number as the user sees it.
  [[nodiscard]] virtual size_t line(size_t record) const = 0;
  /// Valid until the next call.
  virtual std::span<const Cell> cells(size_t record) = 0;

  size_t width = 1;                ///< The number of cells that most records have.
  std::vector<std::string> names;  ///< Only where the format keeps them apart from the records.
  size_t aside = 0;                ///< The last so many columns are no part of the table proper.
  std::string_view unit = "row";
  std::string_view blank_complaint = "is empty";
};

/// Records in memory, for the formats whose cells have types.
class Grid final : public Records {
 public:
  /// All blank. Refuses a size beyond the limits.
  Grid(size_t rows, size_t columns);

  void set(size_t row, size_t column, double number);
  /// Text that spells a number counts as one.
  void set(size_t row, size_t column, std::string_view text);
  /// Keeps the digits of a whole number that a double cannot hold.
  void set_whole(size_t row, size_t column, int64_t number);
  void drop_blank_rows();

  [[nodiscard]] size_t size() const override { return kept_.size(); }
  [[nodiscard]] size_t line(size_t record) const override { return kept_[record] + 1; }
  std::span<const Cell> cells(size_t record) override;

 private:
  size_t rows_;
  std::vector<size_t> kept_;
  std::vector<double> numbers_;                  ///< Row by row; NaN where there is none.
  std::vector<std::vector<std::string>> texts_;  ///< By column, as far as it has any.
  std::vector<Cell> cells_;
};

/// The index of `wanted`, a name or a number from 1. Without it, that of the only part for which `filled` holds.
size_t choose_part(const std::vector<std::string>& names, const std::string& wanted, std::string_view kind,
                   const std::function<bool(size_t)>& filled);

std::unique_ptr<Records> read_delimited(const std::filesystem::path& path);
std::unique_ptr<Records> read_xls(const std::filesystem::path& path, const std::string& part);
std::unique_ptr<Records> read_xlsx(const std::filesystem::path& path, const std::string& part);
std::unique_ptr<Records> read_parquet(const std::filesystem::path& path);
std::unique_ptr<Records> read_hdf5(const std::filesystem::path& path, const std::string& part);

}  // namespace graphveil::io
