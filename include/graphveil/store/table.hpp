#pragma once

#include <ostream>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "graphveil/core/record.hpp"

namespace graphveil::store {

struct Column {
  /// An empty column for values of the type of `example`.
  Column(std::string title, const Value& example);

  std::string name;
  std::variant<std::vector<int64_t>, std::vector<double>, std::vector<std::string>> values;

  [[nodiscard]] size_t size() const;
  [[nodiscard]] Value at(size_t row) const;
  void push(Value value);
};

struct Table {
  std::string name;
  std::vector<Column> columns;

  [[nodiscard]] size_t rows() const { return columns.empty() ? 0 : columns[0].size(); }
  /// Null if there is none.
  [[nodiscard]] const Column* find(std::string_view column) const;
};

/// A line of RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_line(std::span<const std::string> fields);

/// Several tables share one header, and a first column `experiment` tells them apart. NaN is left empty.
void write_csv(std::span<const Table> tables, std::ostream& out);

}  // namespace graphveil::store
