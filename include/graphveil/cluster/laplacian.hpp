#pragma once

#include <vector>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::cluster {

/// An undirected graph as a list of positive weights. Repeated pairs add up.
struct WeightedGraph {
  struct Edge {
    int from, to;
    double weight;
  };
  int nodes = 0;
  std::vector<Edge> edges;
};

/// Groups of items, numbered in order of first appearance.
struct Labelling {
  std::vector<int> labels;
  int count = 0;
};

Labelling components(const WeightedGraph& graph);

numeric::Matrix dense_laplacian(const WeightedGraph& graph);

/// Collective. The `count` lowest eigenpairs of the Laplacian, each repeated eigenvalue as often as it is repeated.
numeric::Spectrum lowest_spectrum(parallel::Team& team, const WeightedGraph& graph, int count);

}  // namespace graphveil::cluster
