#include "experiments/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "graphveil/core/text.hpp"

namespace graphveil::experiments {
namespace {

constexpr size_t most_lines = 60;

struct Groups {
  std::vector<const store::Column*> keys;
  std::vector<size_t> of_row;  ///< Numbered in order of first appearance.
  std::vector<size_t> first_rows;

  /// Splits the groups by a column, and keeps it as a key if that tells any rows apart.
  void refine(const store::Column& column, bool always) {
    const auto varies = [](const auto& items) {
      return std::ranges::adjacent_find(items, std::not_equal_to()) != items.end();
    };
    if (!always && !std::visit(varies, column.values)) return;
    const size_t before = std::exchange(first_rows, {}).size();
    std::map<std::pair<size_t, Value>, size_t> finer;
    for (size_t row = 0; row < of_row.size(); ++row) {
      const auto [entry, fresh] = finer.try_emplace({of_row[row], column.at(row)}, finer.size());
      if (fresh) first_rows.push_back(row);
      of_row[row] = entry->second;
    }
    if (always || first_rows.size() > before) keys.push_back(&column);
  }
};

struct Mean {
  double sum = 0, count = 0;

  [[nodiscard]] std::string text() const { return count == 0 ? "-" : formatted("{:.3f}", sum / count); }
};

}  // namespace

std::string summarise(const store::Table& table, const Parameters& parameters, const std::vector<std::string>& metrics,
                      const std::string& across) {
  Groups lines{{}, std::vector<size_t>(table.rows()), {0}};
  Groups blocks = lines;
  for (const Parameter& parameter : parameters) {
    const store::Column* column = table.find(parameter.name);
    if (column == nullptr || parameter.name == "seed") continue;
    (parameter.name == across ? blocks : lines).refine(*column, parameter.required);
  }

  std::vector<std::vector<std::string>> text(std::min(lines.first_rows.size(), most_lines) + 1);
  for (const store::Column* key : lines.keys) {
    text[0].push_back(key->name);
    for (size_t line = 1; line < text.size(); ++line)
      text[line].push_back(to_text(key->at(lines.first_rows[line - 1])));
  }
  for (const std::string& metric : metrics) {
    const auto& values = std::get<std::vector<double>>(table.find(metric)->values);
    std::map<std::pair<size_t, size_t>, Mean> means;
    for (size_t row = 0; row < table.rows(); ++row) {
      if (std::isnan(values[row])) continue;
      Mean& mean = means[{lines.of_row[row], blocks.of_row[row]}];
      mean = {mean.sum + values[row], mean.count + 1};
    }
    for (size_t block = 0; block < blocks.first_rows.size(); ++block) {
      text[0].push_back(across.empty() ? metric : to_text(table.find(across)->at(blocks.first_rows[block])));
      for (size_t line = 1; line < text.size(); ++line) text[line].push_back(means[{line - 1, block}].text());
    }
  }
  const size_t hidden = lines.first_rows.size() + 1 - text.size();
  return aligned(text) +
         (hidden > 0 ? formatted("and {} more lines; `graphveil export` has all the rows\n", hidden) : "");
}

}  // namespace graphveil::experiments
