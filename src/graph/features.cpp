#include "graphveil/graph/features.hpp"

#include <algorithm>
#include <set>

#include "graphveil/core/error.hpp"

namespace graphveil {
namespace {

int token_value(const Graph& graph, int node) { return graph.tags.empty() ? graph.degree(node) : graph.tags[node]; }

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
  require(set.tag_columns <= 1, "node labels in {} columns cannot be features; choose attributes or degree",
          set.tag_columns);
  const bool freeze = choice == "frozen-degree" && set.tag_columns + set.attribute_columns == 0;
  for (Graph& graph : set.graphs) {
    if (set.tag_columns == 0) graph.tags.clear();
    if (set.attribute_columns == 0) graph.attributes.clear();
    for (int node = 0; freeze && node < graph.nodes(); ++node) graph.tags.push_back(graph.degree(node));
  }
  if (freeze) set.tag_columns = 1;
}

Encoding Encoding::fit(const GraphViews& graphs) {
  if (const Graph& first = *graphs.at(0); !first.attributes.empty()) {
    return {{}, static_cast<int>(first.attributes.size()) / first.nodes()};
  }
  std::set<int> values;
  for (const Graph* graph : graphs) {
    for (int node = 0; node < graph->nodes(); ++node) values.insert(token_value(*graph, node));
  }
  return {{values.begin(), values.end()}, static_cast<int>(values.size())};
}

std::vector<int> Encoding::tokens(const Graph& graph) const {
  std::vector<int> result(graph.nodes());
  for (int node = 0; node < graph.nodes(); ++node) {
    const int value = token_value(graph, node);
    const auto place = std::ranges::lower_bound(vocabulary, value);
    result[node] = place != vocabulary.end() && *place == value ? static_cast<int>(place - vocabulary.begin()) : -1;
  }
  return result;
}

std::vector<float> Encoding::dense(const Graph& graph) const {
  if (vocabulary.empty()) return graph.attributes;
  const std::vector<int> hot = tokens(graph);
  std::vector<float> result(hot.size() * width);
  for (size_t node = 0; node < hot.size(); ++node) {
    if (hot[node] >= 0) result[node * width + hot[node]] = 1;
  }
  return result;
}

}  // namespace graphveil
