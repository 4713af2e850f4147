#pragma once

#include "graphveil/numeric/points.hpp"
#include "graphveil/ppda/observations.hpp"

namespace graphveil::ppda {

/// Collective. Known pairs tell the inner products of clients' parts outside the anchors' span, which has `dimension`
/// directions. This completes those products at low rank, and corrects `points` as far as held-out pairs bear that
/// out. Clients that no chain of pairs joins keep the mean `cosine`. `outside` has every point's distance from the
/// span.
void use_known_pairs(parallel::Team& team, const Observations& observations, const numeric::Vector& outside,
                     double cosine, numeric::Index dimension, numeric::Points& points);

}  // namespace graphveil::ppda
