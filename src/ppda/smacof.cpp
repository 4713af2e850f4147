#include "graphveil/ppda/smacof.hpp"

#include <limits>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/petsc.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

/// A PETSc matrix whose rows on this rank are the memory of `own`.
OwnedMat wrap(MPI_Comm communicator, Matrix& own) {
  OwnedMat matrix;
  petsc(MatCreateDense(communicator, static_cast<PetscInt>(own.rows()), PETSC_DECIDE, PETSC_DETERMINE,
                       static_cast<PetscInt>(own.cols()), own.data(), matrix.out()));
  return matrix;
}

Mat local_rows(Mat matrix) {
  Mat local = nullptr;
  petsc(MatDenseGetLocalMatrix(matrix, &local));
  return local;
}

/// The Guttman transform. Without client pairs it is, for each client x and centred anchors a_j,
/// x <- sum_j r_j (x - a_j) / M, where r_j is the wanted distance to a_j over the present one.
class Guttman {
 public:
  Guttman(parallel::Team& team, const Frame& frame, const Matrix& distances, Matrix& clients)
      : distances_(distances),
        clients_(clients),
        anchors_(frame.anchors),
        anchor_norms_(anchors_.rowwise().squaredNorm()),
        ratios_(distances.rows(), distances.cols()),
        pulls_(clients.rows(), clients.cols()),
        anchor_matrix_(wrap(MPI_COMM_SELF, anchors_)),
        client_matrix_(wrap(team.communicator(), clients_)),
        ratio_matrix_(wrap(team.communicator(), ratios_)),
        pull_matrix_(wrap(team.communicator(), pulls_)) {}

  /// Moves this rank's clients, and returns their stress before the move.
  double apply() {
    if (clients_.rows() == 0) return 0;
    Mat ratios = local_rows(ratio_matrix_);
    Mat pulls = local_rows(pull_matrix_);
    petsc(MatMatTransposeMult(local_rows(client_matrix_), anchor_matrix_, MAT_REUSE_MATRIX, PETSC_DETERMINE, &ratios));
    const Eigen::ArrayXd norms = clients_.rowwise().squaredNorm();
    Eigen::ArrayXd present(norms.size());
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(norms.size());
    double stress = 0;
    for (Index j = 0; j < ratios_.cols(); ++j) {
      // Below the floor a distance is rounding noise, as it is for a client that sits on an anchor.
      const double floor = 1e-15 * anchor_norms_(j) + std::numeric_limits<double>::min();
      present = (norms + anchor_norms_(j) - 2 * ratios_.col(j).array()).max(floor).sqrt();
      stress += (present - distances_.col(j).array()).square().sum();
      ratios_.col(j) = distances_.col(j).array() / present;
      sums += ratios_.col(j).array();
    }
    petsc(MatMatMult(ratios, anchor_matrix_, MAT_REUSE_MATRIX, PETSC_DETERMINE, &pulls));
    clients_ = (clients_.array().colwise() * sums - pulls_.array()) * (1 / static_cast<double>(anchors_.rows()));
    return stress;
  }

 private:
  const Matrix& distances_;
  Matrix& clients_;
  Matrix anchors_;
  Vector anchor_norms_;
  Matrix ratios_, pulls_;
  OwnedMat anchor_matrix_, client_matrix_, ratio_matrix_, pull_matrix_;
};

/// A checkpoint. It holds all clients, so that any number of ranks can carry on from it.
struct Saved {
  int64_t iterations = 0;
  double stress = 0;
  std::vector<double> clients;  ///< Column by column.
  void fields(auto& visit) { visit(iterations, stress, clients); }
};

}  // namespace

SmacofResult smacof(parallel::Team& team, const Frame& frame, const Matrix& distances, Matrix start,
                    SmacofLimits limits, const Checkpoint& checkpoint) {
  SmacofResult result{std::move(start), 0, std::numeric_limits<double>::infinity()};
  if (!checkpoint.restored.empty()) {
    const auto saved = decode<Saved>(checkpoint.restored);
    const Eigen::Map<const Matrix> all(saved.clients.data(), std::ssize(saved.clients) / result.own.cols(),
                                       result.own.cols());
    const auto [first, size] = team.share(all.rows());
    result = {all.middleRows(first, size), saved.iterations, saved.stress};
  }
  // Consistent distances can be met exactly, and the stress then falls by a steady share until it is noise.
  std::array noise = {1e-20 * distances.squaredNorm()};
  start_petsc();
  team.sum(noise);

  Guttman guttman(team, frame, distances, result.own);
  Stopwatch since_save;
  while (result.iterations < limits.iterations) {
    // The ranks have to agree on when to save, so their wishes travel with the stress.
    std::array totals = {guttman.apply(), stop::requested() ? 1.0 : 0.0,
                         since_save.seconds() > checkpoint.interval_seconds ? 1.0 : 0.0};
    team.sum(totals);
    const auto [stress, stopping, due] = totals;
    if (!std::isfinite(stress)) throw std::runtime_error("SMACOF diverged: the stress is not finite");
    const double before = std::exchange(result.stress, stress);
    ++result.iterations;
    if (limits.tolerance > 0 && (stress <= noise[0] || stress >= (1 - limits.tolerance) * before)) break;

    if (checkpoint.save && stopping + due > 0 && result.iterations < limits.iterations) {
      const Matrix all = gather_rows(team, result.own);
      if (team.rank() == 0)
        checkpoint.save(encode(Saved{result.iterations, stress, {all.data(), all.data() + all.size()}}));
      since_save = {};
    }
    if (stopping > 0) throw Stopped();
    stop::check_time_limit();
  }
  return result;
}

Matrix exact_start(const Frame& frame, const Projection& projection, Random& random) {
  const Matrix& span = frame.svd.right;
  Matrix start = projection.inside * span.transpose();
  if (frame.spans_everything()) return start;
  Matrix away = gaussian(start.rows(), start.cols(), random);
  away -= Matrix(away * span) * span.transpose();
  return start + projection.outside.cwiseQuotient(away.rowwise().norm()).asDiagonal() * away;
}

Matrix paper_start(const Frame& frame, const Matrix& distances, Random& random) {
  const double shortest = 1e-6 * distances.mean() + std::numeric_limits<float>::min();
  const Matrix weights = distances.cwiseMax(shortest).cwiseInverse();
  const Vector degrees = weights.rowwise().sum();
  const Matrix shares = degrees.cwiseInverse().asDiagonal() * weights;

  // Clients are independent given the anchors, whose own Laplacian is a Schur complement: no N x N matrix is needed.
  Matrix links = squared_distances(frame.anchors, frame.anchors).cwiseSqrt().cwiseMax(shortest).cwiseInverse();
  links += weights.transpose() * shares;
  links.diagonal().setZero();
  const Index dimension = frame.anchors.cols();
  const Matrix anchors = gaussian_field(Matrix(links.rowwise().sum().asDiagonal()) - links, dimension, random);
  Matrix clients = degrees.cwiseSqrt().cwiseInverse().asDiagonal() * gaussian(weights.rows(), dimension, random);
  clients += shares * anchors;
  const RowVector mean = clients.colwise().sum() / static_cast<double>(clients.rows() + anchors.rows());
  return clients.rowwise() - (mean + frame.centre);
}

}  // namespace graphveil::ppda
