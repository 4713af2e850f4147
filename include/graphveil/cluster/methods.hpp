#pragma once

#include <span>

#include "graphveil/cluster/graph.hpp"

/// The clustering methods themselves. `cluster_points` puts them together.
namespace graphveil::cluster {

/// Replaces `values` by the nearest point whose entries are non-negative and sum to 1.
void project_on_simplex(std::span<double> values);

/// Collective. Constrained Laplacian Rank (Nie et al. 2016): reweights a graph from learn.hpp until it has `clusters`
/// components. Failing that, returns the one with the fewest above that number, or else the most.
WeightedGraph clr(parallel::Team& team, const WeightedGraph& initial, int clusters);

constexpr int most_sgl_points = 2000;

/// Structured graph learning (PPDA's Eq. 21; Kumar et al. 2020) of a whole graph whose `clusters` lowest eigenvalues
/// are penalised by `beta`. `unit` is the squared distance that counts as 1. It takes memory N^2 and time N^3.
WeightedGraph sgl(const numeric::Points& points, const WeightedGraph& start, double unit, int clusters, double beta);

/// Collective. Normalised spectral clustering into exactly `clusters` groups, of a graph with fewer components.
Labelling spectral(parallel::Team& team, const WeightedGraph& graph, int clusters);

}  // namespace graphveil::cluster
