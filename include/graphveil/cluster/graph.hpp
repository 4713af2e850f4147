#pragma once

#include <vector>

#include "graphveil/numeric/points.hpp"

namespace graphveil::cluster {

/// An undirected graph as a list of positive weights. Repeated pairs add up, in either direction.
/// In a team, each rank holds the edges whose `from` is in its share of the nodes.
struct WeightedGraph {
  struct Edge {
    int from, to;
    double weight;
  };

  int nodes = 0;
  std::vector<Edge> edges;
  std::vector<int> cells =
      {};  ///< A hint for speed, or nothing: this rank's nodes of one cell have similar neighbours.
};

/// This rank's part of a graph that every rank has whole.
WeightedGraph own_part(const parallel::Team& team, WeightedGraph whole);

/// Collective. All ranks' edges, each pair once with `from` < `to`, in order.
WeightedGraph whole_graph(parallel::Team& team, const WeightedGraph& own);

/// Groups of items, numbered in order of first appearance.
struct Labelling {
  /// From any non-negative numbers.
  static Labelling of(std::vector<int> groups);

  std::vector<int> labels;
  int count = 0;
};

/// Collective.
Labelling components(parallel::Team& team, const WeightedGraph& graph);

/// Joins groups by Ward's cost, the squared distance between their centres weighted by their sizes,
/// until `wanted` are left.
Labelling merged(const Labelling& groups, const numeric::Points& points, int wanted);

/// Of the edges on this rank.
numeric::Matrix dense_laplacian(const WeightedGraph& graph);

}  // namespace graphveil::cluster
