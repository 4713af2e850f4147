#pragma once

#include <cstddef>
#include <span>

namespace graphveil::ppda {

/// Some clients x and the anchors A. Matrices are clients x anchors, column by column.
struct Stride {
  size_t clients, anchors;
  const double* wanted;  ///< Distances; NaN where one is unknown.
  size_t wanted_step;
  const double* anchor_norms;  ///< Squared.
  const double* gram;          ///< A A'; not read by a single iteration.
  double* shares;              ///< x A' on entry, and c on return.
  size_t share_step;
  double* scales;  ///< |x|^2 on entry, and s on return.
};

/// Runs Eq. 18 once for each of `stresses`, adding to it the stress before that move. A client stays a combination of
/// its start and the anchors, so an iteration needs one product with A A', where coordinates need two with A. The last
/// move is left as its right-hand side s x + c A.
///
/// Returns the largest factor by which a client's start was magnified, and with it the rounding errors.
double take_stride(const Stride& stride, std::span<double> stresses);

}  // namespace graphveil::ppda
