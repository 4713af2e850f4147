#pragma once

#include "graphveil/cluster/graph.hpp"
#include "graphveil/numeric/neighbours.hpp"

/// Graphs from points. `neighbours` are of this rank's share of the `nodes` points, and more than `links` for each.
/// A result lists each node's edges together, and in the order of the nodes.
namespace graphveil::cluster {

/// Each point links to its nearest others, with equal weights.
WeightedGraph nearest_graph(int nodes, const numeric::Neighbours& neighbours, int links);

/// PPDA's Eq. 20. The next neighbour sets the scale, and a point's weights sum to 1 before symmetrising.
WeightedGraph adaptive_graph(int nodes, const numeric::Neighbours& neighbours, int links);

/// Collective. PPDA's Eq. 2 (Kalofolias 2016): minimises 2 w.z - sum log(degree) + |w|^2 over w >= 0, for the squared
/// distances z of `candidates`, which every rank has whole.
WeightedGraph smooth_weights(WeightedGraph candidates);

/// Collective. `smooth_weights` on the pairs of neighbours, with distances scaled for about `links` edges at a point
/// (Kalofolias and Perraudin 2017).
WeightedGraph smooth_graph(parallel::Team& team, int nodes, const numeric::Neighbours& neighbours, int links);

}  // namespace graphveil::cluster
