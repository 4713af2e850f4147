#pragma once

#include <span>

#include "graphveil/cluster/laplacian.hpp"
#include "graphveil/numeric/points.hpp"

namespace graphveil::cluster {

/// PPDA's Eq. 20. Each point links to all its neighbours but the farthest, which sets the scale; its weights sum to 1.
WeightedGraph adaptive_graph(const numeric::Neighbours& neighbours);

/// Replaces `values` by the nearest point whose entries are non-negative and sum to 1.
void project_on_simplex(std::span<double> values);

/// Collective. Constrained Laplacian Rank clustering (Nie et al. 2016): reweights the adaptive graph until it has
/// `clusters` components. Surplus components are merged by the distance between their centres. The result has fewer
/// only if no reweighting cuts the graph further.
Labelling clr(parallel::Team& team, const numeric::Points& points, const numeric::Neighbours& neighbours, int clusters);

}  // namespace graphveil::cluster
