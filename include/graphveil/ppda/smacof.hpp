#pragma once

#include "graphveil/core/checkpoint.hpp"
#include "graphveil/ppda/exact.hpp"

/// Anchored SMACOF (PPDA's Eq. 18). All coordinates are relative to the frame's centre.
namespace graphveil::ppda {

struct SmacofLimits {
  int64_t iterations = 5000;
  double tolerance = 0;  ///< Stops when an iteration lowers the stress by no more than this share of it.
};

struct SmacofResult {
  numeric::Matrix own;  ///< This rank's clients.
  int64_t iterations = 0;
  double stress = 0;  ///< The sum of squared errors in client-anchor distances, before the last iteration.
};

/// Collective. `distances` and `start` hold this rank's share of the clients.
SmacofResult smacof(parallel::Team& team, const Frame& frame, const numeric::Matrix& distances, numeric::Matrix start,
                    SmacofLimits limits, const Checkpoint& checkpoint = {});

/// Each client's projection, moved out of the span by its known distance in a random direction. From the projection
/// alone SMACOF would never leave the span.
numeric::Matrix exact_start(const Frame& frame, const Projection& projection, Random& random);

/// The paper's start: columns from N(0, L^+), where L is the Laplacian of weights 1 / distance on the known pairs.
numeric::Matrix paper_start(const Frame& frame, const numeric::Matrix& distances, Random& random);

}  // namespace graphveil::ppda
