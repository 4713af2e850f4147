#pragma once

#include "graphveil/numeric/points.hpp"

namespace graphveil::ppda {

/// Collective. |estimated - true| / |true| in the Frobenius norm, over the distances from each rank's sample to all.
double relative_error(parallel::Team& team, const numeric::Points& truth, const numeric::Points& estimate,
                      std::span<const int> sample);

/// Exposure is the share of the variance of `rows` that a server reconstructs, knowing each column's mean and
/// variance. This attack has a copy of the rows in their own coordinates, and only moves it onto the means.
double exposure_of_copy(const numeric::Matrix& rows, const numeric::Matrix& copy);

/// This attack has the rows in an unknown frame. It takes the k-th principal axis for the column with the k-th
/// largest variance, with the best sign, and scaled to that variance where that is better.
double exposure_of_axes(const numeric::Matrix& rows, const numeric::Matrix& embedding);

}  // namespace graphveil::ppda
