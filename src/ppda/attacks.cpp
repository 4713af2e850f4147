#include "graphveil/ppda/attacks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/neighbours.hpp"
#include "graphveil/ppda/trilateration.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;
using Eigen::placeholders::all;

/// Exactly zero in a constant column.
Matrix deviations(const Matrix& rows) { return centred(rows.rowwise() - RowVector(rows.row(0))); }

Vector column_squares(const Matrix& matrix) { return matrix.colwise().squaredNorm(); }

/// From each column's sums of squares. Rows that are all equal are given away by their mean.
Recovery recovery_of(const Vector& explained, const Vector& total) {
  return {total.sum() > 0 ? std::clamp(explained.sum() / total.sum(), 0.0, 1.0) : 1,
          (total.array() > 0).select(explained.cwiseQuotient(total).cwiseMax(0).cwiseMin(1), 0)};
}

Vector explained_by_copy(const Matrix& truth, const Matrix& copy) {
  Vector explained(truth.cols());
  for (Index j = 0; j < truth.cols(); ++j) {
    const Vector guess = copy.col(j).array() - copy.col(j).mean();
    const double along = guess.dot(truth.col(j));
    const double square = guess.squaredNorm();
    const double gain = square > 0 ? std::min(truth.col(j).squaredNorm() / square, 1.0) : 0;
    explained(j) = std::max(2 * along - square, gain * (2 * along - gain * square));
  }
  return explained;
}

bool is_binary(const Vector& column) {
  const double low = column.minCoeff();
  const double high = column.maxCoeff();
  return low < high && (column.array() == low || column.array() == high).all();
}

/// Kurtosis is skewness^2 + 1 for two values, and more for any other shape: by 0.8 for a uniform one, and 2 for a
/// normal.
bool looks_binary(const Vector& scores) {
  const Eigen::ArrayXd standard = scores.array() * (std::sqrt(scores.size()) / scores.norm());
  return standard.square().square().mean() - std::pow(standard.cube().mean(), 2) - 1 < 0.7;
}

/// Along the principal axes, longest first, and without those that are only rounding.
Matrix principal_scores(const Matrix& seen) {
  const Matrix points = centred(seen);
  const auto [values, axes] = symmetric_spectrum(points.transpose() * points);
  const Index rank = (values.array() > 1e-15 * values.maxCoeff()).count();
  return points * axes.rightCols(rank).rowwise().reverse().eval();
}

}  // namespace

Recovery recover_copy(const Matrix& rows, const Matrix& copy) {
  const Matrix truth = deviations(rows);
  return recovery_of(explained_by_copy(truth, copy), column_squares(truth));
}

std::optional<Rounding> recover_by_rounding(const Matrix& rows, const Matrix& copy) {
  const Matrix truth = deviations(rows);
  Vector explained = explained_by_copy(truth, copy);
  Eigen::Array<bool, Eigen::Dynamic, 1> right = Eigen::Array<bool, Eigen::Dynamic, 1>::Ones(rows.rows());
  bool any = false;
  for (Index j = 0; j < truth.cols(); ++j) {
    const auto column = truth.col(j).array();
    const double low = column.minCoeff();
    const double high = column.maxCoeff();
    if (!is_binary(truth.col(j))) continue;
    any = true;
    const auto wrong = ((copy.col(j).array() - copy.col(j).mean() > (low + high) / 2) != (column == high)).eval();
    right = right && !wrong;
    explained(j) =
        std::max(explained(j), column.square().sum() - static_cast<double>(wrong.count()) * std::pow(high - low, 2));
  }
  if (!any) return std::nullopt;
  return Rounding{recovery_of(explained, column_squares(truth)), right.cast<double>().mean()};
}

Recovery recover_by_axes(const Matrix& rows, const Matrix& seen) {
  const Matrix truth = deviations(rows);
  const Vector norms = truth.colwise().norm();
  std::vector<Index> by_variance(norms.size());
  std::iota(by_variance.begin(), by_variance.end(), 0);
  std::ranges::stable_sort(by_variance, std::greater(), [&](Index column) { return norms(column); });

  const Matrix scores = principal_scores(seen);
  Vector explained = Vector::Zero(truth.cols());
  const auto take_for = [&](Index axis, Index column) {
    // A guess of norm s along a unit vector u explains 2 s |u . x| - s^2 of a column x.
    const double length = scores.col(axis).norm();
    const double along = std::abs(scores.col(axis).dot(truth.col(column))) / length;
    explained(column) =
        std::max({explained(column), length * (2 * along - length), norms(column) * (2 * along - norms(column))});
  };
  std::vector<Index> binary = by_variance;
  std::erase_if(binary, [&](Index column) { return !is_binary(truth.col(column)); });
  for (Index axis = 0; axis < std::min(scores.cols(), truth.cols()); ++axis) {
    take_for(axis, by_variance[axis]);
    if (!looks_binary(scores.col(axis))) continue;
    for (const Index column : binary) take_for(axis, column);
  }
  return recovery_of(explained, norms.cwiseAbs2());
}

Recovery recover_by_nearest_axis(const Matrix& rows, const Matrix& seen) {
  const Matrix truth = deviations(rows);
  const Matrix scores = principal_scores(seen).colwise().normalized();
  if (scores.cols() == 0) return recovery_of(Vector::Zero(truth.cols()), column_squares(truth));
  return recovery_of((truth.transpose() * scores).cwiseAbs2().rowwise().maxCoeff(), column_squares(truth));
}

Recovery recover_from_rows(const Matrix& rows, const Matrix& seen, Index known, int64_t seed) {
  const Matrix truth = deviations(rows);
  const Matrix points = centred(seen);
  constexpr std::array ridges = {0.0, 0.01, 0.1, 1.0, 10.0};  // in units of the known rows' mean squared norm
  Matrix explained = Matrix::Zero(truth.cols(), ridges.size());
  Vector total = Vector::Zero(truth.cols());
  const int choices = truth.size() * known < 100'000'000 ? 10 : 2;
  for (int index = 0; index < choices; ++index) {
    stop::check();
    const std::vector<int> order = Random(seed, "known rows", index).permutation(rows.rows());
    const auto given = std::span(order).first(known);
    const auto others = std::span(order).subspan(known);
    const Svd svd = reduced_svd(points(given, all));
    // The guess is along * diag(weights) * targets. Its errors follow from these small products alone.
    const Matrix along = points(others, all) * svd.right;
    const Matrix targets = svd.left.transpose() * truth(given, all);
    const Matrix hidden = truth(others, all);
    const Matrix agreement = along.transpose() * hidden;
    const Matrix scatter = along.transpose() * along;
    total += column_squares(hidden);
    for (Index r = 0; r < explained.cols() && svd.values.size() > 0; ++r) {
      const double ridge = ridges[r] * svd.values.squaredNorm() / static_cast<double>(known);
      const Matrix map = (svd.values.array() / (svd.values.array().square() + ridge)).matrix().asDiagonal() * targets;
      explained.col(r) += map.cwiseProduct(2 * agreement - scatter * map).colwise().sum();
    }
  }
  Index best = 0;
  explained.colwise().sum().maxCoeff(&best);
  return recovery_of(explained.col(best), total);
}

Sight::Sight(parallel::Team& team, const FeatureTable& table, const Exchange& exchange)
    : anchors_known(!exchange.placement) {
  const Frame& frame = exchange.messages.frame;
  const Observations& first = exchange.messages.first;
  std::vector<int> sample = own_sample(first.own, first.clients, most_measured);
  std::vector<int> indices(sample.size());
  std::ranges::transform(sample, indices.begin(), [&](int client) { return exchange.rows[client]; });
  for (int& client : sample) client -= static_cast<int>(first.own.first);
  const Projection projection = Trilateration(team, frame, first).project(first.distances(sample, all));
  RowMajor own(std::ssize(sample), frame.rank() + 1);
  own << projection.inside, projection.outside;
  seen = gather_rows(team, std::move(own));
  rows = matrix_of(table)(team.gather(std::move(indices)), all);
  back = exchange.placement ? exchange.placement->axes * frame.svd.right : frame.svd.right;
}

Recovery Sight::exposure() const {
  Recovery by_axes = recover_by_axes(rows, seen);
  if (!anchors_known) return by_axes;
  const Matrix solved = copy();
  const std::optional<Rounding> rounding = recover_by_rounding(rows, solved);
  return std::ranges::max(by_axes, rounding ? rounding->recovery : recover_copy(rows, solved), {}, &Recovery::share);
}

}  // namespace graphveil::ppda
