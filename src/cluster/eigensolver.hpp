#pragma once

#include <optional>
#include <vector>

#include "graphveil/cluster/graph.hpp"
#include "graphveil/numeric/petsc.hpp"

namespace graphveil::cluster {

/// A residual may be `absolute` + `share` * eigenvalue.
struct Accuracy {
  double absolute = 0, share = 0;
};

/// A Laplacian spread over a team, and SLEPc's solvers for it. Everything is collective. Blocks of vectors, given or
/// returned, have this rank's rows. Each solver finds eigenpairs orthogonal to `known`.
class Eigensolver {
 public:
  /// For the matrix scales_i L_ij scales_j.
  Eigensolver(parallel::Team& team, const WeightedGraph& graph, const numeric::Vector& degrees,
              const numeric::Vector& scales, Accuracy accuracy);

  /// The lowest `count`, by preconditioned LOBPCG from `start`, which has more columns than that.
  numeric::Spectrum by_blocks(const numeric::Matrix& known, int count, const numeric::Matrix& start);

  /// The same, at a tenth of the work and memory where they are distinct and lie well below the rest. Otherwise
  /// nothing.
  std::optional<numeric::Spectrum> by_krylov(const numeric::Matrix& known, int count);

 private:
  numeric::OwnedEps create(EPSType type, const numeric::Matrix& known, const numeric::Matrix& start);
  void hand_over(EPS solver, const numeric::Matrix& block, PetscErrorCode (*take)(EPS, PetscInt, Vec*));
  std::optional<numeric::Spectrum> solve(EPS solver, int count, Accuracy accuracy, int most_iterations);
  std::optional<numeric::Spectrum> krylov(const numeric::Matrix& known, int count, Accuracy accuracy);

  parallel::Team& team_;
  parallel::Range own_;
  Accuracy accuracy_;
  std::vector<int> places_;  ///< Of this rank's nodes in its part of PETSc's vectors.
  numeric::OwnedMat matrix_;
};

}  // namespace graphveil::cluster
