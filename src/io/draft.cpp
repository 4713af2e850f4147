// Drafts a schema from one table.
#include <limits>
#include <map>

#include "graphveil/core/error.hpp"
#include "io/roles.hpp"

namespace graphveil::io {
namespace {

/// More values than this are free text, and listing them would put the table's content in the schema.
constexpr size_t most_categories = 30;

struct Seen {
  double least = std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::lowest();
  std::map<std::string, std::string> categories;
  size_t blanks = 0;
};

std::vector<Seen> survey(Sheet& sheet, const std::vector<Role>& roles, const std::vector<Content>& contents) {
  std::vector<Seen> all(sheet.columns());
  Pass pass(sheet);
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const auto cells = pass.row(row);
    for (size_t column = 0; column < cells.size(); ++column) {
      if (roles[column] != Role::open) continue;
      Seen& seen = all[column];
      if (is_missing(cells[column])) {
        ++seen.blanks;
      } else if (contents[column].kind == Content::numbers) {
        const double number = pass.number(cells[column], column);
        seen.least = std::min(seen.least, number);
        seen.most = std::max(seen.most, number);
      } else if (seen.categories.size() <= most_categories) {
        seen.categories.emplace(lower(cells[column].value()), cells[column].value());
      }
    }
  }
  pass.finish();
  return all;
}

}  // namespace

Schema draft_schema(Sheet& sheet, const ColumnChoice& choice, std::vector<std::string>& remarks) {
  std::vector<Role> roles = chosen_roles(sheet, choice);
  const std::vector<Content> contents = contents_of(sheet);
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] == Role::open && left_out(sheet, column, contents[column], remarks))
      roles[column] = Role::ignored;
  }
  const std::vector<Seen> all = survey(sheet, roles, contents);

  Schema schema;
  for (size_t column = 0; column < roles.size(); ++column) {
    const Seen& seen = all[column];
    const Content& content = contents[column];
    if (content.kind == Content::nothing && sheet.name(column).empty()) continue;
    Schema::Column rule{.name = sheet.name(column).empty() ? std::to_string(column + 1) : sheet.name(column),
                        .categories = {},
                        .blank = {}};
    static_cast<void>(sheet.find(rule.name));  // refuses two columns of one name
    const size_t count = seen.categories.size();
    const bool categorical = content.kind == Content::text && count > 0 && count <= most_categories &&
                             (count <= 2 || 2 * count <= sheet.rows());
    if (roles[column] != Role::open || (content.kind != Content::numbers && !categorical)) {
      if (roles[column] == Role::open) {
        remarks.push_back(formatted("{} holds {}, and is not a feature", sheet.describe(column),
                                    count == 0                       ? "nothing"
                                    : content.kind == Content::dates ? "dates"
                                                                     : "free text"));
      }
      schema.ignored.push_back(rule.name);
      continue;
    }
    for (const auto& category : seen.categories) rule.categories.push_back(category.second);
    if (!categorical) std::tie(rule.least, rule.most) = rounded_out(seen.least, seen.most);
    flag(sheet, column, content, remarks);
    if (seen.blanks > 0) {
      remarks.push_back(formatted("{} is blank in {} row(s); give it `blank = VALUE` in the schema, or ignore it",
                                  sheet.describe(column), seen.blanks));
    }
    schema.columns.push_back(std::move(rule));
  }
  require(!schema.columns.empty(), "no column holds numbers or categories to use as features");
  return schema;
}

}  // namespace graphveil::io
