#pragma once

#include "graphveil/numeric/points.hpp"

namespace graphveil::ppda {

/// Collective. |estimated - true| / |true| in the Frobenius norm, over the distances from each rank's sample to all.
double relative_error(parallel::Team& team, const numeric::Points& truth, const numeric::Points& estimate,
                      std::span<const int> sample);

}  // namespace graphveil::ppda
