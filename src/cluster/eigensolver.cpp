#include "cluster/eigensolver.hpp"

#include <algorithm>

#include "graphveil/core/stop.hpp"
#include "graphveil/core/text.hpp"
#include "graphveil/numeric/neighbours.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

/// A fixed Chebyshev polynomial in the Jacobi-scaled matrix, whose eigenvalues lie in [0, 2]. Unlike a
/// factorisation, it needs no memory and is the same on any number of ranks.
void precondition(EPS solver) {
  constexpr int degree = 8;
  ST transform = nullptr;
  KSP smoother = nullptr;
  PC scaling = nullptr;
  petsc(EPSGetST(solver, &transform));
  petsc(STSetType(transform, STPRECOND));
  petsc(STGetKSP(transform, &smoother));
  petsc(KSPSetType(smoother, KSPCHEBYSHEV));
  petsc(KSPChebyshevSetEigenvalues(smoother, 2, 2.0 / (degree * degree)));
  petsc(KSPSetTolerances(smoother, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT, degree));
  petsc(KSPSetNormType(smoother, KSP_NORM_NONE));
  petsc(KSPSetConvergenceTest(smoother, KSPConvergedSkip, nullptr, nullptr));
  petsc(KSPGetPC(smoother, &scaling));
  petsc(PCSetType(scaling, PCJACOBI));
}

/// Lets a request to stop reach a long solve, on all ranks in the same iteration.
PetscErrorCode stopping_test(EPS solver, PetscInt its, PetscInt most, PetscInt converged, PetscInt wanted,
                             EPSConvergedReason* reason, void* /*context*/) {
  PetscCall(EPSStoppingBasic(solver, its, most, converged, wanted, reason, nullptr));
  int stopping = stop::requested() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &stopping, 1, MPI_INT, MPI_MAX, PetscObjectComm(reinterpret_cast<PetscObject>(solver)));
  if (stopping != 0) *reason = EPS_CONVERGED_USER;
  return PETSC_SUCCESS;
}

}  // namespace

// The matrix is H + H', for an H whose rows this rank knows.
Eigensolver::Eigensolver(parallel::Team& team, const WeightedGraph& graph, const Vector& degrees, const Vector& scales,
                         Accuracy accuracy)
    : team_(team), own_(team.share(graph.nodes)), accuracy_(accuracy), places_(own_.size) {
  // With the nodes of a cell side by side, work on a large matrix finds its entries in cache.
  const auto first = static_cast<PetscInt>(own_.first);
  const auto size = static_cast<PetscInt>(own_.size);
  std::vector<int> order = indices_in({0, size});
  if (!graph.cells.empty()) std::ranges::stable_sort(order, {}, [&](int node) { return graph.cells[node]; });
  for (int i = 0; i < size; ++i) places_[order[i]] = first + i;
  const std::vector<int> rows = team.gather(places_);
  for (int& place : places_) place -= first;

  std::vector<PetscInt> near(size, 1);
  std::vector<PetscInt> far(size, 0);
  for (const auto& edge : graph.edges) {
    const bool is_near = edge.to >= first && edge.to < first + size;
    PetscInt& entries = (is_near ? near : far)[places_[edge.from - first]];
    entries = std::min(entries + 1, is_near ? size : graph.nodes - size);
  }
  start_petsc();
  team.check();
  petsc(MatCreateAIJ(team.communicator(), size, size, graph.nodes, graph.nodes, 0, near.data(), 0, far.data(),
                     matrix_.out()));
  for (const auto [from, to, weight] : graph.edges)
    petsc(MatSetValue(matrix_, rows[from], rows[to], -scales(from) * weight * scales(to), ADD_VALUES));
  for (int node = first; node < first + size; ++node) {
    petsc(MatSetValue(matrix_, rows[node], rows[node], degrees(node) * scales(node) * scales(node) / 2, ADD_VALUES));
  }
  petsc(MatAssemblyBegin(matrix_, MAT_FINAL_ASSEMBLY));
  petsc(MatAssemblyEnd(matrix_, MAT_FINAL_ASSEMBLY));
  OwnedMat transposed;
  petsc(MatTranspose(matrix_, MAT_INITIAL_MATRIX, transposed.out()));
  petsc(MatAXPY(matrix_, 1, transposed, DIFFERENT_NONZERO_PATTERN));
  petsc(MatSetOption(matrix_, MAT_SYMMETRIC, PETSC_TRUE));
}

/// SLEPc keeps references to the vectors.
void Eigensolver::hand_over(EPS solver, const Matrix& block, PetscErrorCode (*take)(EPS, PetscInt, Vec*)) {
  std::vector<OwnedVec> vectors(block.cols());
  for (Index j = 0; j < block.cols(); ++j) {
    petsc(MatCreateVecs(matrix_, vectors[j].out(), nullptr));
    double* entries = nullptr;
    petsc(VecGetArrayWrite(vectors[j], &entries));
    Eigen::Map<Vector>(entries, own_.size)(places_) = block.col(j);
    petsc(VecRestoreArrayWrite(vectors[j], &entries));
  }
  std::vector<Vec> handles(vectors.begin(), vectors.end());
  petsc(take(solver, static_cast<PetscInt>(handles.size()), handles.data()));
}

OwnedEps Eigensolver::create(EPSType type, const Matrix& known, const Matrix& start) {
  team_.check();
  OwnedEps solver;
  petsc(EPSCreate(team_.communicator(), solver.out()));
  petsc(EPSSetOperators(solver, matrix_, nullptr));
  petsc(EPSSetProblemType(solver, EPS_HEP));
  petsc(EPSSetType(solver, type));
  petsc(EPSSetWhichEigenpairs(solver, EPS_SMALLEST_REAL));
  petsc(EPSSetStoppingTestFunction(solver, stopping_test, nullptr, nullptr));
  hand_over(solver, known, EPSSetDeflationSpace);
  hand_over(solver, start, EPSSetInitialSpace);
  return solver;
}

std::optional<Spectrum> Eigensolver::solve(EPS solver, int count, Accuracy accuracy, int most_iterations) {
  constexpr double unit = 0.5;  // SLEPc compares the scaled residual with this
  const auto scaled = [](EPS, double value, double, double residual, double* error, void* context) {
    const auto [absolute, share] = *static_cast<const Accuracy*>(context);
    *error = unit * residual / (absolute + share * std::abs(value));
    return PetscErrorCode{PETSC_SUCCESS};
  };
  petsc(EPSSetConvergenceTestFunction(solver, scaled, &accuracy, nullptr));
  petsc(EPSSetTolerances(solver, unit, most_iterations));
  petsc(EPSSetFromOptions(solver));
  petsc(EPSSolve(solver));
  EPSConvergedReason reason{};
  PetscInt converged = 0;
  petsc(EPSGetConvergedReason(solver, &reason));
  if (reason == EPS_CONVERGED_USER) throw Stopped();
  petsc(EPSGetConverged(solver, &converged));
  if (converged < count) return std::nullopt;

  OwnedVec vector;
  petsc(MatCreateVecs(matrix_, vector.out(), nullptr));
  Spectrum found{Vector(count), Matrix(own_.size, count)};
  for (int j = 0; j < count; ++j) {
    petsc(EPSGetEigenpair(solver, j, &found.values(j), nullptr, vector, nullptr));
    const double* entries = nullptr;
    petsc(VecGetArrayRead(vector, &entries));
    found.vectors.col(j) = Eigen::Map<const Vector>(entries, own_.size)(places_);
    petsc(VecRestoreArrayRead(vector, &entries));
  }
  return found;
}

Spectrum Eigensolver::by_blocks(const Matrix& known, int count, const Matrix& start) {
  const OwnedEps solver = create(EPSLOBPCG, known, start);
  petsc(EPSLOBPCGSetBlockSize(solver, static_cast<PetscInt>(start.cols())));
  petsc(EPSSetDimensions(solver, count, PETSC_DETERMINE, PETSC_DETERMINE));
  precondition(solver);
  std::optional<Spectrum> found = solve(solver, count, accuracy_, 100000);
  if (!found) throw std::runtime_error(formatted("the {} lowest eigenvectors did not converge", count));
  return std::move(*found);
}

std::optional<Spectrum> Eigensolver::krylov(const Matrix& known, int count, Accuracy accuracy) {
  constexpr int most_restarts = 12;
  const OwnedEps solver = create(EPSKRYLOVSCHUR, known, gaussian(own_, 1, RandomTable(known.cols(), "Krylov start")));
  petsc(EPSSetDimensions(solver, count, 2 * count + 16, PETSC_DETERMINE));
  return solve(solver, count, accuracy, most_restarts);
}

// One Krylov space holds one vector of each eigenspace, so it skips repeats without a word. A second space, from
// another start, has to show that nothing outside the result is as low.
std::optional<Spectrum> Eigensolver::by_krylov(const Matrix& known, int count) {
  std::optional<Spectrum> found = krylov(known, count, accuracy_);
  if (!found) return found;
  Matrix both(own_.size, known.cols() + count);
  both << known, found->vectors;
  const double highest = found->values(count - 1);
  const double margin = highest / 10;
  const std::optional<Spectrum> next = krylov(both, 1, {margin});
  return next && next->values(0) > highest + margin ? found : std::nullopt;
}

}  // namespace graphveil::cluster
