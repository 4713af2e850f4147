#include "ppda/guttman.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "ppda/stride.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

constexpr Index tile = 512;          // clients that go through an iteration together, while they are in cache
constexpr double most_growth = 100;  // rounding errors grow by its square

/// A PETSc matrix whose rows on this rank are the memory of `own`.
OwnedMat wrap(MPI_Comm communicator, Matrix& own) {
  OwnedMat matrix;
  petsc(MatCreateDense(communicator, static_cast<PetscInt>(own.rows()), PETSC_DECIDE, PETSC_DETERMINE,
                       static_cast<PetscInt>(own.cols()), own.data(), matrix.out()));
  return matrix;
}

/// Some of this rank's rows of a dense matrix, while the object lives.
class Rows {
 public:
  Rows(Mat whole, Index first, Index size) {
    petsc(MatDenseGetLocalMatrix(whole, &local_));
    petsc(MatDenseGetSubMatrix(local_, static_cast<PetscInt>(first), static_cast<PetscInt>(first + size), PETSC_DECIDE,
                               PETSC_DECIDE, &view));
  }
  ~Rows() { static_cast<void>(MatDenseRestoreSubMatrix(local_, &view)); }
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  Mat view = nullptr;

 private:
  Mat local_ = nullptr;
};

}  // namespace

Guttman::Guttman(parallel::Team& team, const Frame& frame, const Observations& observations,
                 Configuration& configuration, const SmacofOptions& options)
    : team_(team),
      observations_(observations),
      clients_(configuration.clients),
      anchors_(configuration.anchors),
      degrees_(Vector::Constant(clients_.rows(), static_cast<double>(anchors_.rows()))),
      has_pairs_(team.sum_of(static_cast<double>(observations.pairs.size())) > 0),
      independent_(!has_pairs_ && !options.move_anchors),
      shares_(independent_ ? tile : clients_.rows(), anchors_.rows()),
      pulls_(shares_.rows(), clients_.cols()),
      anchor_matrix_(wrap(MPI_COMM_SELF, anchors_)),
      client_matrix_(wrap(team.communicator(), clients_)),
      share_matrix_(wrap(team.communicator(), shares_)),
      pull_matrix_(wrap(team.communicator(), pulls_)) {
  if (options.move_anchors) apart_ = squared_distances(frame.anchors, frame.anchors).cwiseSqrt();
  if (options.move_anchors || observations.distances.hasNaN()) {
    weights_ = (!observations.distances.array().isNaN()).cast<double>();
    degrees_ = weights_.rowwise().sum();
  }
  if (has_pairs_) prepare_solver(options.linear_tolerance);
}

/// Conjugate gradients on all coordinates at once, for V11 scaled to a unit diagonal.
void Guttman::prepare_solver(double tolerance) {
  const auto first = static_cast<PetscInt>(observations_.own.first);
  const auto size = static_cast<PetscInt>(observations_.own.size);
  for (const KnownPair& pair : observations_.pairs) ++degrees_(pair.client - first);
  const Vector scales = gather_rows(team_, degrees_.cwiseSqrt().cwiseInverse());
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  std::vector<double> values;
  const auto add = [&](int row, int column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  };
  for (PetscInt client = first; client < first + size; ++client) add(client, client, 1);
  for (const KnownPair& pair : observations_.pairs)
    add(pair.client, pair.other, -scales(pair.client) * scales(pair.other));

  team_.check();
  OwnedMat matrix;
  OwnedMat for_each_coordinate;
  petsc(MatCreate(team_.communicator(), matrix.out()));
  petsc(MatSetSizes(matrix, size, size, PETSC_DETERMINE, PETSC_DETERMINE));
  petsc(MatSetType(matrix, MATAIJ));
  petsc(MatSetPreallocationCOO(matrix, std::ssize(values), rows.data(), columns.data()));
  petsc(MatSetValuesCOO(matrix, values.data(), INSERT_VALUES));
  petsc(MatCreateMAIJ(matrix, static_cast<PetscInt>(clients_.cols()), for_each_coordinate.out()));

  PC preconditioner = nullptr;
  petsc(KSPCreate(team_.communicator(), solver_.out()));
  petsc(KSPSetOperators(solver_, for_each_coordinate, for_each_coordinate));
  petsc(KSPSetType(solver_, KSPCG));
  petsc(KSPGetPC(solver_, &preconditioner));
  petsc(PCSetType(preconditioner, PCNONE));
  petsc(KSPSetInitialGuessNonzero(solver_, PETSC_TRUE));
  petsc(KSPSetTolerances(solver_, tolerance, 0, PETSC_CURRENT, PETSC_CURRENT));
  petsc(KSPConvergedDefaultSetUIRNorm(solver_));
  petsc(KSPSetFromOptions(solver_));
}

bool Guttman::pull_by_anchors(Index first, Index size, std::span<double> stresses) {
  const Index place = independent_ ? 0 : first;
  const Rows client_rows(client_matrix_, first, size);
  Rows share_rows(share_matrix_, place, size);
  Rows pull_rows(pull_matrix_, place, size);
  petsc(MatMatTransposeMult(client_rows.view, anchor_matrix_, MAT_REUSE_MATRIX, PETSC_DETERMINE, &share_rows.view));
  auto clients = clients_.middleRows(first, size);
  Vector scales = Vector::Zero(size);
  for (Index k = 0; k < clients.cols(); ++k) scales += clients.col(k).cwiseAbs2();
  std::vector<double> own(stresses.size());
  const double growth =
      take_stride({static_cast<size_t>(size), static_cast<size_t>(anchors_.rows()),
                   observations_.distances.data() + first, static_cast<size_t>(clients_.rows()), anchor_norms_.data(),
                   gram_.data(), &shares_(place, 0), static_cast<size_t>(shares_.rows()), scales.data()},
                  own);
  if (growth > most_growth) return false;
  std::ranges::transform(stresses, own, stresses.begin(), std::plus());
  petsc(MatMatMult(share_rows.view, anchor_matrix_, MAT_REUSE_MATRIX, PETSC_DETERMINE, &pull_rows.view));
  auto pulls = pulls_.middleRows(place, size);
  pulls += scales.asDiagonal() * clients;
  if (independent_) clients = degrees_.segment(first, size).cwiseInverse().eval().asDiagonal() * pulls;
  return true;
}

void Guttman::advance(Index first, Index size, std::span<double> stresses) {
  if (pull_by_anchors(first, size, stresses)) return;
  advance(first, size, stresses.first(stresses.size() / 2));
  advance(first, size, stresses.subspan(stresses.size() / 2));
}

double Guttman::pull_by_pairs() {
  const RowMajor all = gather_rows(team_, clients_);
  RowMajor pulls = RowMajor::Zero(pulls_.rows(), pulls_.cols());
  RowVector gap;
  double stress = 0;
  for (const auto [client, other, wanted] : observations_.pairs) {
    gap = all.row(client) - all.row(other);
    const double present = gap.norm();
    stress += (present - wanted) * (present - wanted) / 2;  // each pair is listed twice
    if (present > 0) pulls.row(client - observations_.own.first) += wanted / present * gap;
  }
  pulls_ += pulls;
  return stress;
}

void Guttman::solve_for_clients() {
  if (!has_pairs_) {
    clients_ = degrees_.cwiseInverse().eval().asDiagonal() * pulls_;
    return;
  }
  const Vector roots = degrees_.cwiseSqrt();
  RowMajor right = roots.cwiseInverse().asDiagonal() * pulls_;
  RowMajor unknown = roots.asDiagonal() * clients_;
  team_.check();
  petsc(KSPSolve(solver_, as_vector(team_.communicator(), right), as_vector(team_.communicator(), unknown)));
  clients_ = roots.cwiseInverse().asDiagonal() * unknown;
}

/// The anchors' block of V is solved after the clients'. Where no distance is missing, the two blocks are coupled only
/// through their centres, so this is Eq. 12 up to a shift. Otherwise it still lowers the same majorising function.
double Guttman::move_clients_and_anchors() {
  const Matrix before = clients_;
  solve_for_clients();
  const Vector counts = summed(team_, weights_.colwise().sum().transpose());
  Matrix pulls = summed(team_, (weights_ - shares_).colwise().sum().asDiagonal() * anchors_ +
                                   shares_.transpose() * before + weights_.transpose() * (clients_ - before));
  Matrix present = squared_distances(anchors_, anchors_).cwiseSqrt();
  present.diagonal() = apart_.diagonal();
  Matrix ratios = (present.array() > 0).select(apart_.cwiseQuotient(present), 0);
  ratios.diagonal().setZero();
  pulls += ratios.rowwise().sum().asDiagonal() * anchors_ - ratios * anchors_;

  Matrix block = Matrix::Constant(anchors_.rows(), anchors_.rows(), -1);
  block.diagonal().array() += counts.array() + static_cast<double>(anchors_.rows());
  anchors_.noalias() = block.llt().solve(pulls);
  return team_.rank() == 0 ? (present - apart_).squaredNorm() / 2 : 0;
}

int64_t Guttman::longest_stride() const {
  if (!independent_ || anchors_.rows() > 2 * anchors_.cols()) return 1;
  constexpr double work_between_stops = 5e10;  // a second or two
  const auto anchors = static_cast<double>(anchors_.rows());
  const double work = static_cast<double>(observations_.clients) * anchors * (anchors + 100);
  return static_cast<int64_t>(std::clamp(work_between_stops / work, 1.0, 64.0));
}

std::vector<double> Guttman::apply(int64_t iterations) {
  anchor_norms_ = anchors_.rowwise().squaredNorm();
  if (iterations > 1 && gram_.size() == 0) gram_ = anchors_ * anchors_.transpose();
  std::vector<double> stresses(iterations);
  for (Index first = 0; first < clients_.rows(); first += tile)
    advance(first, std::min(tile, clients_.rows() - first), stresses);
  if (independent_) return stresses;
  if (has_pairs_) stresses[0] += pull_by_pairs();
  if (apart_.size() > 0) {
    stresses[0] += move_clients_and_anchors();
  } else {
    solve_for_clients();
  }
  return stresses;
}

}  // namespace graphveil::ppda
