#pragma once

#include "graphveil/numeric/dense.hpp"

namespace graphveil::ppda {

/// The blind protocol's anchors: a regular simplex of `count` <= d + 1 corners, turned and shifted at random.
/// Its radius and its shift are both `magnitude`, which should be somewhat above the rows' norms; if they differed
/// by orders of magnitude, the distances would cancel.
numeric::Matrix secret_simplex(numeric::Index count, numeric::Index dimension, double magnitude, Random& random);

/// What clients send: their distances to the anchors, rows x anchors.
numeric::Matrix anchor_distances(const numeric::Matrix& rows, const numeric::Matrix& anchors);

/// Coordinates for a simplex of which only the distances between corners are known (classical scaling).
numeric::Matrix frame_from_distances(const numeric::Matrix& distances);

}  // namespace graphveil::ppda
