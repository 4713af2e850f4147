#include "graphveil/graph/features.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "graphveil/core/error.hpp"

namespace graphveil {
namespace {

std::vector<int> token_values(const Graph& graph) {
  if (!graph.tags.empty()) return graph.tags;
  std::vector<int> degrees(graph.nodes());
  for (int node = 0; node < graph.nodes(); ++node) degrees[node] = graph.degree(node);
  return degrees;
}

}  // namespace

const Parameter& features_parameter() {
  static const Parameter parameter =
      choice("features", "auto", {"auto", "labels", "attributes", "degree", "frozen-degree"},
             "node features; auto takes labels, else attributes, else degrees, and frozen-degree does the same but "
             "keeps the degrees of the unedited graph");
  return parameter;
}

void choose_features(GraphSet& set, std::string_view choice) {
  require(choice != "labels" || set.tag_columns > 0, "features = labels, but the graphs have no node labels");
  require(choice != "attributes" || set.attribute_columns > 0,
          "features = attributes, but the graphs have no node attributes");
  if (choice == "attributes" || choice == "degree") set.tag_columns = 0;
  if (set.tag_columns > 0 || choice == "degree") set.attribute_columns = 0;
  const bool freeze = choice == "frozen-degree" && set.tag_columns + set.attribute_columns == 0;
  for (Graph& graph : set.graphs) {
    if (set.tag_columns == 0) graph.tags.clear();
    if (set.attribute_columns == 0) graph.attributes.clear();
    for (int node = 0; freeze && node < graph.nodes(); ++node) graph.tags.push_back(graph.degree(node));
  }
  if (freeze) set.tag_columns = 1;
}

Encoding Encoding::fit(const GraphViews& graphs) {
  const Graph& first = *graphs.at(0);
  if (!first.attributes.empty()) return {{}, {}, static_cast<int>(first.attributes.size()) / first.nodes()};
  std::vector<std::set<int>> columns(token_values(first).size() / first.nodes());
  for (const Graph* graph : graphs) {
    for (size_t i = 0; const int value : token_values(*graph)) columns[i++ % columns.size()].insert(value);
  }
  Encoding encoding{{}, {0}};
  for (const std::set<int>& values : columns) {
    encoding.vocabulary.insert(encoding.vocabulary.end(), values.begin(), values.end());
    encoding.starts.push_back(encoding.width += static_cast<int>(values.size()));
  }
  return encoding;
}

std::vector<int> Encoding::tokens(const Graph& graph) const {
  std::vector<int> result = token_values(graph);
  for (size_t column = 0; column < columns(); ++column) {
    const auto values = values_of(column);
    for (size_t i = column; i < result.size(); i += columns()) {
      const auto place = std::ranges::lower_bound(values, result[i]);
      result[i] =
          place != values.end() && *place == result[i] ? starts[column] + static_cast<int>(place - values.begin()) : -1;
    }
  }
  return result;
}

std::vector<float> Encoding::dense(const Graph& graph) const {
  if (columns() == 0) return graph.attributes;
  const std::vector<int> hot = tokens(graph);
  std::vector<float> result(static_cast<size_t>(graph.nodes()) * width);
  for (size_t i = 0; i < hot.size(); ++i) {
    if (hot[i] >= 0) result[i / columns() * width + hot[i]] = 1;
  }
  return result;
}

std::vector<AttributeRange> attribute_ranges(const GraphViews& graphs) {
  const size_t columns = graphs.empty() ? 0 : graphs[0]->attributes.size() / graphs[0]->nodes();
  std::vector<AttributeRange> ranges;
  for (size_t column = 0; column < columns; ++column) {
    const float origin = graphs[0]->attributes[column];  // so that a constant has a deviation of exactly 0
    AttributeRange range{origin, origin, 0, 0};
    double count = 0, sum = 0, squares = 0;
    for (const Graph* graph : graphs) {
      for (size_t i = column; i < graph->attributes.size(); i += columns, ++count) {
        const double value = graph->attributes[i];
        range = {std::min(range.least, graph->attributes[i]), std::max(range.most, graph->attributes[i]), 0, 0};
        sum += value - origin;
        squares += std::pow(value - origin, 2);
      }
    }
    range.deviation = static_cast<float>(std::sqrt(std::max(squares / count - std::pow(sum / count, 2), 0.0)));
    range.mean = origin + sum / count;
    ranges.push_back(range);
  }
  return ranges;
}

}  // namespace graphveil
