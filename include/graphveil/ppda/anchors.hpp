#pragma once

#include "graphveil/ppda/secret.hpp"

namespace graphveil::ppda {

/// The blind protocol's anchors are a regular simplex. All parties can build it, in a frame of its own.
numeric::Matrix regular_simplex(numeric::Index corners, double radius);

/// Where that frame lies among the features, which only the holders of the secret know.
struct Placement {
  /// A uniformly random turn, and a Gaussian shift of about `radius`. It has to be well above the rows' norms, or the
  /// server could tell the direction of their mean. Far above, rounding takes the rows' digits.
  Placement(const Secret& secret, numeric::Index features, numeric::Index dimension, double radius);

  /// The rows' projections, in the frame. The shift comes last, so that libraries which round the axes differently
  /// do not move one site's rows against another's.
  [[nodiscard]] numeric::Matrix in_frame(const numeric::Matrix& rows) const { return (rows * axes).rowwise() + shift; }

  numeric::Matrix axes;  ///< Features x dimension, orthonormal.
  numeric::RowVector shift;
};

/// What clients send: their distances to the anchors, rows x anchors.
numeric::Matrix anchor_distances(const numeric::Matrix& rows, const numeric::Matrix& anchors);

}  // namespace graphveil::ppda
