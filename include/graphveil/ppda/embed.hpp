#pragma once

#include <string>

#include "graphveil/core/checkpoint.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/numeric/points.hpp"
#include "graphveil/ppda/observations.hpp"

/// The server's first step: from distances to points.
namespace graphveil::ppda {

Parameters embedding_parameters();
Parameter petsc_parameter();

/// Refuses settings that contradict each other.
void check_embedding(const Record& settings);

struct Messages {
  Frame frame;
  Observations first;
  Observations later;            ///< Of clients that join afterwards, numbered from 0; they move none of the first.
  bool anchors_are_rows = true;  ///< Rather than a simplex that is much larger than the data.
  /// Secret anchors that are too few for the features make a random projection, which shortens every distance by
  /// this factor.
  double stretch = 1;
};

/// Collective. Every rank gets all points: the first clients, then the later ones. Sets `solver_used`, and
/// `residual_cosine` or `iterations_run` and `stress`, in `metrics`.
numeric::Points embed(parallel::Team& team, const Messages& messages, const Record& settings,
                      const Checkpoint& checkpoint, Record& metrics);

}  // namespace graphveil::ppda
