#pragma once

#include <vector>

#include <string>

#include "graphveil/graph/graph.hpp"

namespace graphveil {

struct Relabel {
  int cell = 0;  ///< Of `Graph::tags`: the node, where labels have one column.
  int tag = 0;

  bool operator==(const Relabel&) const = default;
  void fields(auto& visit) { visit(cell, tag); }
};

/// Changes to one graph, always relative to the original.
struct Edits {
  std::vector<Pair> flips = {};
  std::vector<Relabel> relabels = {};
  std::vector<float> attributes = {};  ///< All of them anew, or none.

  bool operator==(const Edits&) const = default;
  void fields(auto& visit) { visit(flips, relabels); }
};

/// As sweeps store them.
std::string encode_edits(const std::vector<Edits>& all);
std::vector<Edits> decode_edits(std::string_view bytes);

Graph edited(const Graph& graph, const Edits& edits);

/// Sorted.
std::vector<Pair> flips_between(const Graph& original, const Graph& changed);

/// Flipped pairs plus changed labels, counted from the two graphs themselves.
int count_edits(const Graph& original, const Graph& changed);

struct Budget {
  double beta = 0.05;
  double edge_share = 0.1;

  int least = 0;

  /// floor(min(edge_share * E, beta * V^2)), or `least`.
  [[nodiscard]] int of(const Graph& graph) const;
};

}  // namespace graphveil
