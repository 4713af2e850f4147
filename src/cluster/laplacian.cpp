#include "graphveil/cluster/laplacian.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

#include "graphveil/core/stop.hpp"
#include "graphveil/core/text.hpp"
#include "graphveil/numeric/petsc.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

constexpr double tolerance = 1e-9;  // of a residual, relative to the largest degree

/// The rows of a Laplacian that belong to this rank, and SLEPc's solver for it.
class Solver {
 public:
  Solver(parallel::Team& team, const WeightedGraph& graph) : team_(team), own_(team.share(graph.nodes)) {
    std::vector<PetscInt> rows, columns;
    std::vector<double> values;
    Vector degrees = Vector::Zero(graph.nodes);
    const auto add = [&](int row, int column, double value) {
      if (row < own_.first || row >= own_.first + own_.size) return;
      rows.push_back(row);
      columns.push_back(column);
      values.push_back(value);
    };
    for (const auto [from, to, weight] : graph.edges) {
      add(from, to, -weight);
      add(to, from, -weight);
      degrees(from) += weight;
      degrees(to) += weight;
    }
    for (int node = 0; node < graph.nodes; ++node) add(node, node, degrees(node));
    scale_ = degrees.maxCoeff();

    start_petsc();
    team.check();
    const auto size = static_cast<PetscInt>(own_.size);
    petsc(MatCreate(team.communicator(), matrix_.out()));
    petsc(MatSetSizes(matrix_, size, size, graph.nodes, graph.nodes));
    petsc(MatSetType(matrix_, MATAIJ));
    petsc(MatSetPreallocationCOO(matrix_, std::ssize(values), rows.data(), columns.data()));
    petsc(MatSetValuesCOO(matrix_, values.data(), INSERT_VALUES));
  }

  [[nodiscard]] double accuracy() const { return tolerance * scale_; }

  /// `count` eigenpairs orthogonal to the columns of `known`. The first is the lowest there is, but one Krylov
  /// space holds only one vector of each eigenspace, so the others may skip repeats.
  Spectrum beyond(const Matrix& known, int count) {
    stop::check();
    std::vector<OwnedVec> vectors;
    vectors.reserve(known.cols());
    for (Index j = 0; j < known.cols(); ++j) vectors.push_back(distributed(known.col(j)));
    std::vector<Vec> deflated(vectors.begin(), vectors.end());
    // SLEPc's own start would depend on the number of ranks.
    Random random(0, "eigenvector start", solves_++);
    const OwnedVec vector = distributed(gaussian(known.rows(), 1, random));
    Vec start = vector;

    OwnedEps solver;
    petsc(EPSCreate(team_.communicator(), solver.out()));
    petsc(EPSSetOperators(solver, matrix_, nullptr));
    petsc(EPSSetProblemType(solver, EPS_HEP));
    petsc(EPSSetWhichEigenpairs(solver, EPS_SMALLEST_REAL));
    petsc(EPSSetDimensions(solver, count, 2 * count + 30, PETSC_DETERMINE));
    petsc(EPSSetConvergenceTest(solver, EPS_CONV_ABS));
    petsc(EPSSetTolerances(solver, accuracy(), 100000));
    petsc(EPSSetDeflationSpace(solver, static_cast<PetscInt>(deflated.size()), deflated.data()));
    petsc(EPSSetInitialSpace(solver, 1, &start));
    petsc(EPSSolve(solver));
    PetscInt converged = 0;
    petsc(EPSGetConverged(solver, &converged));
    if (converged < count)
      throw std::runtime_error(formatted("only {} of {} eigenvectors converged", converged, count));

    Vector values(count);
    Matrix own(own_.size, count);
    for (int j = 0; j < count; ++j) {
      petsc(EPSGetEigenpair(solver, j, &values(j), nullptr, vector, nullptr));
      const double* entries = nullptr;
      petsc(VecGetArrayRead(vector, &entries));
      own.col(j) = Eigen::Map<const Vector>(entries, own_.size);
      petsc(VecRestoreArrayRead(vector, &entries));
    }
    return {values, gather_rows(team_, own)};
  }

 private:
  OwnedVec distributed(const Vector& whole) {
    team_.check();
    OwnedVec vector;
    petsc(MatCreateVecs(matrix_, vector.out(), nullptr));
    double* entries = nullptr;
    petsc(VecGetArrayWrite(vector, &entries));
    Eigen::Map<Vector>(entries, own_.size) = whole.segment(own_.first, own_.size);
    petsc(VecRestoreArrayWrite(vector, &entries));
    return vector;
  }

  parallel::Team& team_;
  parallel::Range own_;
  OwnedMat matrix_;
  double scale_ = 0;
  uint64_t solves_ = 0;
};

}  // namespace

Labelling components(const WeightedGraph& graph) {
  boost::disjoint_sets_with_storage<> sets(graph.nodes);
  for (const auto& edge : graph.edges) sets.union_set(edge.from, edge.to);
  Labelling result;
  std::vector<int> label_of_root(graph.nodes, -1);
  for (int node = 0; node < graph.nodes; ++node) {
    int& label = label_of_root[sets.find_set(node)];
    if (label < 0) label = result.count++;
    result.labels.push_back(label);
  }
  return result;
}

Matrix dense_laplacian(const WeightedGraph& graph) {
  Matrix laplacian = Matrix::Zero(graph.nodes, graph.nodes);
  for (const auto [from, to, weight] : graph.edges) {
    laplacian(from, to) -= weight;
    laplacian(to, from) -= weight;
    laplacian(from, from) += weight;
    laplacian(to, to) += weight;
  }
  return laplacian;
}

Spectrum lowest_spectrum(parallel::Team& team, const WeightedGraph& graph, int count) {
  if (graph.nodes <= 4 * count + 64) {  // no room for a Krylov space that is smaller than the matrix
    const Spectrum all = symmetric_spectrum(dense_laplacian(graph));
    return {all.values.head(count), all.vectors.leftCols(count)};
  }

  // The null space is known: one constant vector on each component.
  const Labelling parts = components(graph);
  const int zeros = std::min(parts.count, count);
  Spectrum result{Vector::Zero(count), Matrix::Zero(graph.nodes, count)};
  for (int node = 0; node < graph.nodes; ++node) {
    if (parts.labels[node] < zeros) result.vectors(node, parts.labels[node]) = 1;
  }
  result.vectors.leftCols(zeros).colwise().normalize();
  if (zeros == count) return result;

  Solver solver(team, graph);
  const Spectrum found = solver.beyond(result.vectors.leftCols(zeros), count - zeros);
  result.values.tail(count - zeros) = found.values;
  result.vectors.rightCols(count - zeros) = found.vectors;
  // A skipped repeat shows as an eigenvalue, outside the space found, that is below the highest inside it.
  while (count - zeros > 1) {
    const Spectrum missed = solver.beyond(result.vectors, 1);
    if (missed.values(0) >= result.values(count - 1) - solver.accuracy()) break;
    int place = count - 1;
    for (; place > zeros && result.values(place - 1) > missed.values(0); --place) {
      result.values(place) = result.values(place - 1);
      result.vectors.col(place) = result.vectors.col(place - 1);
    }
    result.values(place) = missed.values(0);
    result.vectors.col(place) = missed.vectors;
  }
  return result;
}

}  // namespace graphveil::cluster
