#pragma once

#include <vector>

#include "graphveil/graph/graph.hpp"

namespace graphveil {

struct Relabel {
  int node = 0;
  int tag = 0;

  bool operator==(const Relabel&) const = default;
  void fields(auto& visit) { visit(node, tag); }
};

/// Changes to one graph, always relative to the original.
struct Edits {
  std::vector<Pair> flips;
  std::vector<Relabel> relabels;

  bool operator==(const Edits&) const = default;
  void fields(auto& visit) { visit(flips, relabels); }
};

Graph edited(const Graph& graph, const Edits& edits);

/// Flipped pairs plus relabelled nodes, counted from the two graphs themselves.
int count_edits(const Graph& original, const Graph& changed);

struct Budget {
  double beta = 0.05;
  double edge_share = 0.1;

  /// floor(min(edge_share * E, beta * V^2)).
  [[nodiscard]] int of(const Graph& graph) const;
};

}  // namespace graphveil
