#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The one reader of tables, whatever their format. docs/data.md has the rules.
namespace graphveil::io {

struct Cell {
  std::string_view text;  ///< Trimmed. Empty for a number in a format that has types.
  std::optional<double> number;

  [[nodiscard]] bool blank() const { return text.empty() && !number; }
  /// Whether `number` says all. A long whole number, such as an id, has more digits than a double.
  [[nodiscard]] bool is_exact() const;
  /// As the file has it.
  [[nodiscard]] std::string shown() const;
  /// The same however a number is spelled.
  [[nodiscard]] std::string value() const;
};

class Records;

/// The rows of a table below its title and header.
class Sheet {
 public:
  /// `part` names a sheet of a workbook or a data set of an HDF5 file. A row with one of `known_names` is a header.
  Sheet(const std::filesystem::path& path, const std::string& part, const std::vector<std::string>& known_names);
  ~Sheet();
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  [[nodiscard]] size_t rows() const;
  [[nodiscard]] size_t columns() const { return names_.size(); }
  /// Empty for a column without one.
  [[nodiscard]] const std::string& name(size_t column) const { return names_[column]; }
  /// Whether the column only lies beside the table, as a vector does beside a matrix in an HDF5 file.
  [[nodiscard]] bool is_aside(size_t column) const;
  /// What the user should be told about how the file was read.
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }

  /// Valid until the next call. A ragged row has another number of cells than there are columns.
  std::span<const Cell> row(size_t index);

  /// By name in any letter case, or by number from 1.
  [[nodiscard]] std::optional<size_t> find(std::string_view name) const;
  /// As `find`, but refuses if there is none.
  [[nodiscard]] size_t column_called(std::string_view name) const;

  /// "line 7", as the user's editor counts.
  [[nodiscard]] std::string place(size_t row) const;
  /// "column 2 ('age')".
  [[nodiscard]] std::string describe(size_t column) const;
  /// "is empty", with what else that may mean in this format.
  [[nodiscard]] std::string_view blank_complaint() const;

 private:
  void find_header(const std::vector<std::string>& known_names);
  void find_footers();
  std::span<const Cell> record(size_t index);

  std::unique_ptr<Records> records_;
  size_t first_ = 0, footers_ = 0;
  std::vector<std::string> names_, remarks_;
  std::vector<std::pair<std::string, size_t>> by_name_;
};

/// One pass over a sheet, which gathers every fault before it refuses.
class Pass {
 public:
  explicit Pass(Sheet& sheet) : sheet_(sheet), unlisted_(sheet.columns() + 1) {}

  /// Nothing for a ragged row, which is a fault.
  std::span<const Cell> row(size_t index);
  /// The number in a cell of the current row; anything else is a fault.
  double number(const Cell& cell, size_t column);
  /// In a cell of the current row.
  void fault(size_t column, std::string_view what);
  /// Of the table as a whole.
  void fault(std::string what) { faults_.push_back(std::move(what)); }
  /// Refuses if there was any.
  void finish();

 private:
  struct Marks {
    bool decimal = false, doubtful = false;
  };

  void watch_marks(const Cell& cell);

  Sheet& sheet_;
  size_t row_ = 0;
  std::vector<std::string> faults_;
  std::vector<size_t> unlisted_;  ///< For each column, and then for ragged rows.
  Marks commas_, points_;
};

}  // namespace graphveil::io
