#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace graphveil {

/// An unordered pair of nodes.
struct Pair {
  int low = 0;
  int high = 0;

  static Pair of(int a, int b) { return a < b ? Pair{a, b} : Pair{b, a}; }
  auto operator<=>(const Pair&) const = default;
  void fields(auto& visit) { visit(low, high); }
};

/// A simple undirected graph in CSR form: each edge is listed at both ends, and neighbours are sorted.
struct Graph {
  std::vector<int> offsets = {0};
  std::vector<int> neighbours;
  std::vector<int> tags;          ///< Node labels as the file has them, node by node; may be empty.
  std::vector<float> attributes;  ///< Continuous node features, node by node; may be empty.
  int label = 0;                  ///< An index into `GraphSet::class_values`.

  [[nodiscard]] int nodes() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] int edges() const { return static_cast<int>(neighbours.size() / 2); }
  [[nodiscard]] int degree(int node) const { return offsets[node + 1] - offsets[node]; }
  [[nodiscard]] std::span<const int> around(int node) const {
    return std::span(neighbours).subspan(offsets[node], degree(node));
  }
  [[nodiscard]] bool has_edge(Pair pair) const;
  /// Sorted.
  [[nodiscard]] std::vector<Pair> edge_list() const;

  /// Replaces the edges. Repeats are merged and self loops dropped.
  void connect(int nodes, std::vector<Pair> edges);

  bool operator==(const Graph&) const = default;
  void fields(auto& visit) { visit(offsets, neighbours, tags, attributes, label); }
};

/// A round of Weisfeiler and Lehman's refinement: a hash of each node's colour and its neighbours'.
std::vector<uint64_t> refined_colours(const Graph& graph, const std::vector<uint64_t>& colours);

/// Graphs that are owned elsewhere.
using GraphViews = std::vector<const Graph*>;

std::vector<int> labels_of(const GraphViews& graphs);

struct GraphSet {
  std::vector<Graph> graphs;
  std::vector<int> class_values;  ///< The distinct graph labels of the file, sorted.
  int tag_columns = 0;
  int attribute_columns = 0;

  [[nodiscard]] int classes() const { return static_cast<int>(class_values.size()); }
  [[nodiscard]] int64_t nodes() const;
  [[nodiscard]] int64_t edges() const;
  [[nodiscard]] GraphViews views() const;
  [[nodiscard]] GraphViews views(std::span<const int> indices) const;
  /// A set with these classes and columns, and copies of `members`.
  [[nodiscard]] GraphSet with(const GraphViews& members) const;

  bool operator==(const GraphSet&) const = default;
};

/// Renumbers the labels of both sets, so that equal numbers mean equal class values.
void unify_classes(GraphSet& first, GraphSet& second);

}  // namespace graphveil
