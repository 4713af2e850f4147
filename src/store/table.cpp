#include "graphveil/store/table.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/core/text.hpp"

namespace graphveil::store {
namespace {

std::string csv_field(const Value& value) {
  if (const auto* number = std::get_if<double>(&value); number != nullptr && std::isnan(*number)) return "";
  std::string text = to_text(value);
  if (!std::holds_alternative<std::string>(value)) return text;
  // A signed number, or a sign alone, is no formula.
  const bool harmless = trim(text).empty() || to_number(text) || text == "+" || text == "-";
  if (text.find_first_of("=+-@\t\r") <= text.find_first_not_of(' ') && !harmless) text.insert(0, 1, '\'');
  if (text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

Column::Column(std::string title, const Value& example) : name(std::move(title)) {
  std::visit([this]<class Item>(const Item&) { values = std::vector<Item>(); }, example);
}

size_t Column::size() const {
  return std::visit([](const auto& items) { return items.size(); }, values);
}

Value Column::at(size_t row) const {
  return std::visit([row](const auto& items) { return Value(items[row]); }, values);
}

void Column::push(Value value) {
  std::visit([&]<class Item>(std::vector<Item>& items) { items.push_back(std::get<Item>(std::move(value))); }, values);
}

const Column* Table::find(std::string_view column) const {
  const auto match = std::ranges::find(columns, column, &Column::name);
  return match == columns.end() ? nullptr : &*match;
}

std::string csv_line(std::span<const std::string> fields) {
  std::vector<std::string> written(fields.size());
  std::ranges::transform(fields, written.begin(), [](const std::string& field) { return csv_field(field); });
  return join(written, ",") + '\n';
}

void write_csv(std::span<const Table> tables, std::ostream& out) {
  const bool several = tables.size() > 1;
  std::vector<std::string> names;
  for (const Table& table : tables) {
    for (const Column& column : table.columns) {
      if (std::ranges::count(names, column.name) == 0) names.push_back(column.name);
    }
  }
  out << (several ? "experiment," : "") << csv_line(names);
  for (const Table& table : tables) {
    std::vector<const Column*> columns;
    columns.reserve(names.size());
    for (const std::string& name : names) columns.push_back(table.find(name));
    for (size_t row = 0; row < table.rows(); ++row) {
      std::string line = several ? csv_field(table.name) + ',' : "";
      for (const Column* column : columns) {
        if (column != nullptr) line += csv_field(column->at(row));
        line += ',';
      }
      line.back() = '\n';
      out << line;
    }
  }
}

}  // namespace graphveil::store
