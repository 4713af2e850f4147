#pragma once

#include "graphveil/core/checkpoint.hpp"
#include "graphveil/ppda/trilateration.hpp"

/// Weighted SMACOF, where a known distance has weight 1 and any other 0. Coordinates are relative to the frame's
/// centre.
namespace graphveil::ppda {

struct Configuration {
  numeric::Matrix clients;  ///< This rank's.
  numeric::Matrix anchors;
};

struct SmacofOptions {
  int64_t iterations = 5000;
  double tolerance = 0;            ///< Stops when an iteration lowers the stress by no more than this share of it.
  bool move_anchors = false;       ///< PPDA's Eq. 12, in any dimension, rather than Eq. 17 and 18.
  double linear_tolerance = 0.05;  ///< Of each solve with V. It starts from the last one, so stress falls at any.
};

struct SmacofResult {
  Configuration configuration;
  int64_t iterations = 0;
  double stress = 0;  ///< The sum of squared errors in known distances, before the last iteration.
};

/// Collective.
SmacofResult smacof(parallel::Team& team, const Frame& frame, const Observations& observations, Configuration start,
                    SmacofOptions options, const Checkpoint& checkpoint = {});

/// Each client's projection, moved out of the span by its known distance in a random direction. From the projection
/// alone SMACOF would never leave the span.
numeric::Matrix exact_start(const Frame& frame, const Projection& projection, parallel::Range own, int64_t seed);

/// Collective. The paper's start: columns from N(0, L^+), where L is the Laplacian of weights 1 / distance on the
/// known client-anchor and anchor-anchor pairs.
Configuration paper_start(parallel::Team& team, const Frame& frame, const Observations& observations,
                          numeric::Index dimension, int64_t seed);

}  // namespace graphveil::ppda
