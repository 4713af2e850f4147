#include "io/roles.hpp"

#include <algorithm>
#include <array>

#include "graphveil/core/error.hpp"

namespace graphveil::io {

Parameters ColumnChoice::parameters() {
  return {{"label", "", "the table's label column, by name or number; by default the one named label"},
          {"ignore", "", "columns that are not features, by name or number, separated by commas"},
          {"sheet", "", "the sheet of a workbook, or the data set of an HDF5 file, by name or number"}};
}

std::vector<std::string> ColumnChoice::known_names(const Schema& schema) const {
  std::vector<std::string> names = {label.empty() || to_number(label) ? "label" : label};
  for (const Schema::Column& column : schema.columns) names.push_back(column.name);
  return names;
}

std::vector<Role> chosen_roles(const Sheet& sheet, const ColumnChoice& choice) {
  std::vector<Role> roles(sheet.columns(), Role::open);
  for (const std::string_view name : split(choice.ignore, ',')) {
    if (!name.empty()) roles[sheet.column_called(name)] = Role::ignored;
  }
  if (const auto label = choice.label.empty() ? sheet.find("label") : sheet.column_called(choice.label))
    roles[*label] = Role::label;
  return roles;
}

bool left_out(const Sheet& sheet, size_t column, const Content& content, std::vector<std::string>& remarks) {
  if (!sheet.is_aside(column) && content.kind != Content::ids) return false;
  remarks.push_back(
      formatted("{} {}, and is not a feature", sheet.describe(column),
                sheet.is_aside(column) ? "lies beside the table" : formatted("holds {}", content.description)));
  return true;
}

void flag(const Sheet& sheet, size_t column, const Content& content, std::vector<std::string>& remarks) {
  if (content.description.empty()) return;
  remarks.push_back(formatted("{} is a feature, but holds {}", sheet.describe(column), content.description));
}

}  // namespace graphveil::io
