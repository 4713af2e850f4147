#include "graphveil/io/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "graphveil/core/error.hpp"
#include "io/roles.hpp"

namespace graphveil::io {
namespace {

/// A column that gives features.
struct Source {
  size_t column;
  const Schema::Column* rule = nullptr;
  std::map<std::string, size_t> categories = {};
  size_t outside = 0, first_outside = 0, filled = 0;
};

class TableReader {
 public:
  TableReader(Sheet& sheet, const ColumnChoice& choice, const Schema& schema)
      : sheet_(sheet), pass_(sheet), roles_(chosen_roles(sheet, choice)), contents_(contents_of(sheet)) {
    table_.remarks = sheet.remarks();
    follow(schema);
    for (size_t column = 0; column < roles_.size(); ++column) {
      if (roles_[column] == Role::open) roles_[column] = settle(column, !schema.columns.empty());
      if (roles_[column] != Role::feature) table_.other_columns.push_back(column);
    }
    for (const Source& source : sources_) name_features(source);
    table_.columns = std::ssize(table_.names);
    table_.rows = static_cast<int64_t>(sheet.rows());
    table_.radius = schema.radius();
  }

  FeatureTable read() && {
    table_.values.reserve(table_.rows * table_.columns);
    for (size_t row = 0; row < sheet_.rows(); ++row) read_row(row);
    pass_.finish();
    require(table_.columns > 0, "no column holds numbers to use as features");
    table_.classes = static_cast<int>(classes_.size());
    for (const Source& source : sources_) remark_on(source);
    return std::move(table_);
  }

 private:
  /// A schema numbers only the columns that have no name.
  [[nodiscard]] std::optional<size_t> find(const std::string& name) const {
    const std::optional<size_t> column = sheet_.find(name);
    return column && (sheet_.name(*column).empty() || lower(sheet_.name(*column)) == lower(name)) ? column
                                                                                                  : std::nullopt;
  }

  void follow(const Schema& schema) {
    for (const std::string& name : schema.ignored) {
      if (const auto column = find(name); column && roles_[*column] == Role::open) roles_[*column] = Role::ignored;
    }
    for (const Schema::Column& rule : schema.columns) {
      const std::optional<size_t> column = find(rule.name);
      if (!column || roles_[*column] != Role::open) {
        pass_.fault(
            formatted("the schema's column {} is {}{}", excerpt(rule.name),
                      column ? "the label, ignored, or another of its columns too" : "not in the table",
                      is_ascii(rule.name) ? "" : " (accented letters have to be in UTF-8, and in the same case)"));
        continue;
      }
      roles_[*column] = Role::feature;
      Source& source = sources_.emplace_back(*column, &rule);
      for (const std::string& category : rule.categories)
        source.categories.emplace(lower(Cell{category, to_number(category)}.value()), source.categories.size());
    }
  }

  /// Ids are left out with a remark, and any other text is the user's to explain.
  Role settle(size_t column, bool has_schema) {
    const Content& content = contents_[column];
    if (content.kind == Content::nothing && sheet_.name(column).empty()) return Role::empty;
    if (left_out(sheet_, column, content, table_.remarks)) return Role::ignored;
    if (has_schema) {
      table_.remarks.push_back(sheet_.describe(column) + " is not in the schema, and is not a feature");
      return Role::ignored;
    }
    if (content.kind == Content::numbers) {
      sources_.emplace_back(column);
      return Role::feature;
    }
    pass_.fault(
        formatted("{}: {} holds {}, not numbers; make it the label (--label {}){} or leave it out (--ignore {})",
                  sheet_.place(0), sheet_.describe(column),
                  content.kind == Content::nothing
                      ? "nothing"
                      : formatted("{} such as {}", content.kind == Content::text ? "text" : content.description,
                                  excerpt(content.example)),
                  column + 1, content.kind == Content::text ? ", list its categories in a schema" : "", column + 1));
    return Role::ignored;
  }

  void name_features(const Source& source) {
    flag(sheet_, source.column, contents_[source.column], table_.remarks);
    if (source.rule == nullptr || source.rule->features() == 1) {
      table_.names.push_back(source.rule == nullptr ? sheet_.name(source.column) : source.rule->name);
      return;
    }
    for (const std::string& category : source.rule->categories)
      table_.names.push_back(formatted("{}={}", source.rule->name, category));
  }

  void remark_on(const Source& source) {
    if (source.outside > 0) {
      table_.remarks.push_back(
          formatted("{} is outside its range of {} to {} in {} row(s), first in {}; the values are kept",
                    sheet_.describe(source.column), source.rule->least, source.rule->most, source.outside,
                    sheet_.place(source.first_outside)));
    }
    if (source.filled > 0) {
      table_.remarks.push_back(formatted("{} is blank in {} row(s), which the schema takes for {}",
                                         sheet_.describe(source.column), source.filled,
                                         excerpt(source.rule->blank.value_or(""))));
    }
  }

  void read_row(size_t row) {
    const auto cells = pass_.row(row);
    if (cells.empty()) return;
    for (Source& source : sources_) {
      if (source.rule == nullptr) {
        table_.values.push_back(pass_.number(cells[source.column], source.column));
      } else {
        encode(cells[source.column], row, source);
      }
    }
    for (const size_t column : table_.other_columns) {
      const Cell& cell = cells[column];
      if (roles_[column] == Role::empty && !cell.blank())
        pass_.fault(column, "has a value, but is empty in other rows");
      if (roles_[column] != Role::label) continue;
      if (cell.blank()) pass_.fault(column, sheet_.blank_complaint());
      table_.labels.push_back(classes_.emplace(cell.value(), classes_.size()).first->second);
    }
  }

  void encode(Cell cell, size_t row, Source& source) {
    const Schema::Column& rule = *source.rule;
    if (rule.blank && is_missing(cell) && !source.categories.contains(lower(cell.text))) {
      ++source.filled;
      cell = {{}, to_number(*rule.blank)};
      if (!cell.number) cell.text = *rule.blank;
    }
    if (rule.categories.empty()) {
      const double number = pass_.number(cell, source.column);
      if ((number < rule.least || number > rule.most) && source.outside++ == 0) source.first_outside = row;
      table_.values.push_back((number - rule.least) / (rule.most - rule.least) - 0.5);
      return;
    }
    const auto category = source.categories.find(lower(cell.value()));
    if (category == source.categories.end()) {
      pass_.fault(source.column, cell.blank() ? std::string(sheet_.blank_complaint())
                                              : formatted("holds {}, which is none of the schema's categories",
                                                          excerpt(cell.shown())));
    } else if (rule.features() == 1) {
      table_.values.push_back(static_cast<double>(category->second) - 0.5);
    } else {
      for (size_t i = 0; i < rule.features(); ++i)
        table_.values.push_back(i == category->second ? std::numbers::sqrt2 / 2 : 0);
    }
  }

  Sheet& sheet_;
  Pass pass_;
  std::vector<Role> roles_;
  std::vector<Content> contents_;
  std::vector<Source> sources_;
  std::map<std::string, int> classes_;
  FeatureTable table_;
};

}  // namespace

FeatureTable features_of(Sheet& sheet, const ColumnChoice& choice, const Schema& schema) {
  return TableReader(sheet, choice, schema).read();
}

}  // namespace graphveil::io
