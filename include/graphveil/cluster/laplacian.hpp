#pragma once

#include "graphveil/cluster/graph.hpp"

namespace graphveil::cluster {

struct Eigenproblem {
  int count = 1;
  bool normalised = false;                 ///< Of D^-1/2 L D^-1/2, for the degrees D.
  double tolerance = 1e-9;                 ///< Of a residual, relative to the matrix's largest diagonal entry.
  double share = 0;                        ///< Of its eigenvalue, by which a residual may exceed that.
  const numeric::Matrix* start = nullptr;  ///< The vectors of a similar graph.
};

/// Collective. The lowest eigenpairs of the Laplacian, each repeated eigenvalue as often as it is repeated.
numeric::Spectrum lowest_spectrum(parallel::Team& team, const WeightedGraph& graph, const Eigenproblem& problem);

}  // namespace graphveil::cluster
