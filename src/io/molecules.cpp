#include "graphveil/io/molecules.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "io/chemistry.hpp"
#include "io/roles.hpp"

namespace graphveil::io {
namespace {

constexpr size_t most_listed = 20;

/// The one named smiles, or else those with that word in their name.
std::vector<size_t> smiles_columns(const Sheet& sheet) {
  if (const auto exact = sheet.find("smiles")) return {*exact};
  std::vector<size_t> columns;
  for (size_t column = 0; column < sheet.columns(); ++column) {
    if (lower(sheet.name(column)).find("smiles") != std::string::npos) columns.push_back(column);
  }
  return columns;
}

size_t smiles_column(const Sheet& sheet) {
  const std::vector<size_t> columns = smiles_columns(sheet);
  require(!columns.empty(),
          "this is no set of graphs: a TU folder or zip is due, or a table with a column named smiles");
  require(columns.size() == 1, "several columns may hold the SMILES; name the right one smiles");
  return columns[0];
}

bool is_list(const Cell& cell) { return cell.text.starts_with("['") && cell.text.ends_with("']"); }

}  // namespace

Parameters molecule_parameters() {
  const Parameters all = ColumnChoice::parameters();
  return {*find_parameter(all, "label"), *find_parameter(all, "sheet")};
}

bool Molecules::are_in(const std::filesystem::path& path, const std::string& part) {
  return !smiles_columns(Sheet(path, part, {"smiles", "label"})).empty();
}

Molecules::Molecules(const std::filesystem::path& path, const Record& settings, Atoms atoms)
    : sheet_(path, settings.text("sheet"), {"smiles", "label", settings.text("label")}),
      smiles_(smiles_column(sheet_)) {
  remarks = sheet_.remarks();
  Pass pass(sheet_);
  std::vector<std::string> unread;
  for (size_t row = 0; row < sheet_.rows(); ++row) {
    const auto cells = pass.row(row);
    spelled_.emplace_back(cells.empty() ? "" : cells[smiles_].text);
    if (std::optional<Graph> graph = graph_of_smiles(spelled_.back(), atoms)) {
      set.graphs.push_back(*std::move(graph));
      rows_.push_back(row);
    } else if (unread.size() < most_listed) {
      unread.push_back(
          formatted("{}: {} is no valid SMILES, and is left out", sheet_.place(row), excerpt(spelled_.back())));
    }
  }
  pass.finish();
  require(!rows_.empty(), "no row has a valid SMILES in {}", sheet_.describe(smiles_));
  set.tag_columns = static_cast<int>(set.graphs[0].tags.size()) / set.graphs[0].nodes();
  remarks.insert(remarks.end(), unread.begin(), unread.end());
  if (const size_t more = sheet_.rows() - rows_.size() - unread.size(); more > 0)
    remarks.push_back(formatted("and so are {} more", more));
}

Molecules::~Molecules() = default;

std::vector<BinaryLabel> Molecules::binary_labels() {
  std::vector<BinaryLabel> columns(sheet_.columns());
  for (size_t column = 0; column < sheet_.columns(); ++column) columns[column].name = sheet_.name(column);
  std::map<std::string, std::vector<int>> words;
  for (size_t graph = 0; graph < rows_.size(); ++graph) {
    for (auto column = columns.begin(); const Cell& cell : sheet_.row(rows_[graph])) {
      if (is_missing(cell) || cell.number == 0 || cell.number == 1)
        column->values.push_back(static_cast<int>(cell.number.value_or(-1)));
      ++column;
      if (!is_list(cell)) continue;
      for (const std::string_view word : split(cell.text.substr(1, cell.text.size() - 2), ',')) {
        if (word.size() > 2)
          words.try_emplace(std::string(word.substr(1, word.size() - 2)), rows_.size()).first->second[graph] = 1;
      }
    }
  }
  if (!words.empty()) columns.clear();
  for (auto& [word, values] : words) columns.push_back({word, std::move(values)});
  std::erase_if(columns, [&](const BinaryLabel& label) {
    return label.values.size() < rows_.size() || std::ranges::count(label.values, 0) == 0 ||
           std::ranges::count(label.values, 1) == 0;
  });
  return columns;
}

std::string Molecules::classify(const std::string& name, bool optional) {
  const std::optional<size_t> column = sheet_.find(name.empty() ? "label" : name);
  if (!column && name.empty() && optional) return "";
  std::vector<std::string> values;
  if (column) {
    for (const size_t row : rows_) {
      const Cell& cell = sheet_.row(row)[*column];
      require(!cell.number || *cell.number == std::floor(*cell.number),
              "{}: {} holds {}; graphveil works on classes, not on regression targets", sheet_.place(row),
              sheet_.describe(*column), excerpt(cell.shown()));
      values.push_back(
          is_missing(cell)
              ? ""
              : lower(cell.value()).substr(cell.text.starts_with('\'') ? 1 : 0));  // as CSV output guards text
    }
  } else {
    std::vector<std::string> names;
    for (const BinaryLabel& label : binary_labels()) {
      names.push_back(label.name);
      if (lower(label.name) != lower(name)) continue;
      for (const int value : label.values) values.push_back(std::to_string(value));
    }
    require(!name.empty(), "no column is named label; choose one with --label{}{}", names.empty() ? "" : ", such as ",
            join(std::span(names).first(std::min(names.size(), most_listed)), ", "));
    if (values.empty() && names.empty()) static_cast<void>(sheet_.column_called(name));
    if (values.empty()) throw InputError(unknown_word("label", name, names));
  }

  std::map<std::string, int> classes;
  for (const std::string& value : values) {
    if (!value.empty()) classes[value];
  }
  require(!classes.empty(), "the label {} is empty in every row", excerpt(name));
  for (auto& entry : classes) set.class_values.push_back(entry.second = set.classes());
  size_t kept = 0;
  for (size_t graph = 0; graph < values.size(); ++graph) {
    if (values[graph].empty()) continue;
    set.graphs[graph].label = classes[values[graph]];
    std::swap(set.graphs[kept], set.graphs[graph]);
    rows_[kept++] = rows_[graph];
  }
  if (kept < values.size())
    remarks.push_back(formatted("{} molecule(s) have no label, and are left out", values.size() - kept));
  set.graphs.resize(kept);
  rows_.resize(kept);
  return column && !sheet_.name(*column).empty() ? sheet_.name(*column) : name;
}

bool Molecules::allows(size_t graph, const Edits& edits) const { return stays_valid(spelled_[rows_[graph]], edits); }

std::vector<std::vector<std::string>> Molecules::rows_after(const std::vector<Edits>& edits) {
  std::vector<std::vector<std::string>> rows(1);
  for (size_t column = 0; column < sheet_.columns(); ++column) rows[0].push_back(sheet_.name(column));
  for (size_t row = 0, graph = 0; row < sheet_.rows(); ++row) {
    stop::check();
    std::vector<std::string>& fields = rows.emplace_back();
    for (const Cell& cell : sheet_.row(row)) fields.push_back(cell.shown());
    const bool cloaked = graph < rows_.size() && rows_[graph] == row;
    fields[smiles_] = edited_smiles(spelled_[row], cloaked ? edits[graph++] : Edits{}).value_or(spelled_[row]);
  }
  return rows;
}

std::vector<std::string> Molecules::other_columns() {
  const std::vector<BinaryLabel> labels = binary_labels();
  std::vector<std::string> names;
  for (size_t column = 0; column < sheet_.columns(); ++column) {
    const std::string& name = sheet_.name(column);
    if (column != smiles_ && std::ranges::count(labels, name, &BinaryLabel::name) == 0) names.push_back(name);
  }
  return names;
}

}  // namespace graphveil::io
