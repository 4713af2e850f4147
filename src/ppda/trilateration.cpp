#include "graphveil/ppda/trilateration.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;
using Eigen::placeholders::all;

double anchors_cosine(const Frame& frame) {
  const Index count = frame.rank() + 1;
  if (count < 3 || frame.spans_everything()) return 0;
  if (count < frame.anchors.rows()) {  // a dependent anchor lies in the span of the rest, and tells nothing
    Matrix lifted(count, frame.anchors.rows());
    lifted << frame.svd.left.transpose(), RowVector::Constant(lifted.cols(), 1 / std::sqrt(lifted.cols()));
    return anchors_cosine(Frame(frame.anchors(independent_columns(lifted, count), all)));
  }

  // The Gram matrix of the residuals of anchors i and j is the inverse of their 2 x 2 block in (C C')^+.
  const Matrix root = frame.svd.left * (frame.svd.values(0) * frame.svd.values.cwiseInverse()).asDiagonal();
  const Matrix inverse = root * root.transpose();
  const Matrix apart = squared_distances(frame.anchors, frame.anchors);
  double weighted = 0;
  double total = 0;
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < j; ++i) {
      const double product = inverse(i, i) * inverse(j, j);
      const double determinant = product - inverse(i, j) * inverse(i, j);
      if (determinant <= 0 || apart(i, j) <= 0) continue;
      // Least squares on distances, which move by outside_i outside_j / distance for a unit of cosine.
      const double weight = product / (determinant * determinant) / apart(i, j);
      weighted -= weight * inverse(i, j) / std::sqrt(product);
      total += weight;
    }
  }
  return total > 0 ? std::clamp(weighted / total, 0.0, 1.0) : 0;
}

/// Collective. Over the entries that are not NaN.
RowVector column_means(parallel::Team& team, const Matrix& values) {
  const auto known = !values.array().isNaN();
  const RowVector sums = summed(team, known.select(values, 0).colwise().sum());
  const RowVector counts = summed(team, known.colwise().count().cast<double>());
  return sums.cwiseQuotient(counts);
}

}  // namespace

Frame::Frame(const Matrix& coordinates)
    : centre(coordinates.colwise().mean()), anchors(centred(coordinates)), svd(reduced_svd(anchors)) {}

Trilateration::Trilateration(parallel::Team& team, const Frame& frame, const Observations& first)
    : frame_(frame),
      noise_(first.noise),
      usual_(RowVector::Zero(frame.anchors.rows())),
      ridge_(1e-10 * frame.svd.values.squaredNorm()) {
  const double size = frame.anchors.rowwise().squaredNorm().mean();
  if (noise_ > 0) {
    const RowVector means = column_means(team, linearised(first.distances));
    require(means.allFinite(), "no client has a distance to one of the anchors");
    // Of a squared distance: 4 distance^2 times the variance of the uniform noise.
    variance_ = (std::max(means.mean(), 0.0) + size) * noise_ * noise_ / 3;
    ridge_ +=
        variance_ * static_cast<double>(frame.anchors.cols()) / (4 * std::max(means.mean(), 0.0) + noise_ * noise_);
  }
  if (team.sum_of(first.distances.hasNaN() ? 1 : 0) > 0) learn_mean(team, first);
  if (noise_ > 0) learn_noise(team, first);
}

/// By filling the gaps of a sample, in turn with taking its mean. The means of the known values alone would fit no
/// point.
void Trilateration::learn_mean(parallel::Team& team, const Observations& first) {
  constexpr int most_rounds = 200;
  const int64_t stride = first.clients / 400 + 1;
  std::vector<Index> sample;
  for (Index i = 0; i < first.own.size; ++i) {
    if ((first.own.first + i) % stride == 0) sample.push_back(i);
  }
  const Matrix known = linearised(first.distances(sample, all));
  for (int round = 0; round < most_rounds; ++round) {
    Matrix filled = known;
    fill_gaps(filled);
    filled.colwise() -= Vector(filled.rowwise().mean());
    const RowVector before = std::exchange(usual_, column_means(team, filled));
    const double variance = column_means(team, (filled.rowwise() - usual_).cwiseAbs2()).sum();
    if ((usual_ - before).squaredNorm() <= 1e-4 * variance) break;
  }
}

/// q_j = distance_j^2 - |anchor_j|^2 = |x|^2 - 2 anchor_j . x, without the noise's bias.
Matrix Trilateration::linearised(const Matrix& distances) const {
  const RowVector offsets = frame_.anchors.rowwise().squaredNorm().array() + noise_ * noise_ / 12;
  return (distances.array() - noise_ / 2).square().matrix().rowwise() - offsets;
}

/// Gives a client the values of the point nearest to the clients' mean that agrees with those it has.
void Trilateration::fill_gaps(Matrix& values) const {
  if (!values.hasNaN()) return;
  // The precision matrix of q, for points that vary alike in all directions and have any norm.
  const Index anchors = values.cols();
  const Matrix& axes = frame_.svd.left;
  Matrix precision =
      axes * (frame_.svd.values.array().square() + ridge_).inverse().matrix().asDiagonal() * axes.transpose();
  if (frame_.rank() + 1 < anchors && ridge_ > 0)
    precision += (centred(Matrix::Identity(anchors, anchors)) - axes * axes.transpose()) / ridge_;

  for (Index client = 0; client < values.rows(); ++client) {
    stop::check();
    Vector deviation = values.row(client) - usual_;
    std::vector<Index> gaps;
    for (Index j = 0; j < anchors; ++j) {
      if (std::isnan(deviation(j))) gaps.push_back(j);
    }
    if (gaps.empty()) continue;
    require(std::ssize(gaps) < anchors, "a client has no distance to any anchor");
    deviation(gaps).setZero();
    const Vector pull = Matrix(precision(all, gaps)).transpose() * deviation;
    values(client, gaps) = usual_(gaps) - Matrix(precision(gaps, gaps)).ldlt().solve(pull).transpose();
  }
}

/// Wiener filters, for the projection and for the distance from it. An axis along which the anchors hardly differ
/// magnifies the noise, and gets little trust.
void Trilateration::learn_noise(parallel::Team& team, const Observations& first) {
  using Array = Eigen::Array<double, 1, Eigen::Dynamic>;
  const auto variances = [&](const Matrix& values, const RowVector& means) -> Array {
    return column_means(team, (values.rowwise() - means).cwiseAbs2());
  };
  const Matrix inside = solve(first.distances).inside;
  mean_ = column_means(team, inside);
  const Array squares = frame_.svd.values.array().square();
  const Array noises = variance_ / (4 * squares);

  // What is left of a variance that is mostly noise is itself noise, so the anchors, as a sample of rows, cap it. Their
  // smallest axes understate it; how far each lies from the span of the others does not.
  const auto unseen = static_cast<double>(frame_.anchors.cols() - frame_.rank());
  const double thin =
      (frame_.svd.left * frame_.svd.values.cwiseInverse().asDiagonal()).rowwise().squaredNorm().cwiseInverse().mean() /
      (unseen + 1);
  const Array caps = 2 * (squares / frame_.anchors.rows() + thin);
  const double doubt = 12 / std::sqrt(first.clients);  // a generous error of a variance, as a share of it
  const Array excess = variances(inside, mean_) - noises;
  const Array signals = excess.max(0).min(caps.max(excess - doubt * noises));
  mean_.array() *= caps / (caps + noises / static_cast<double>(first.clients));
  gains_ = signals / (signals + noises);
  const double lost = (signals * (1 - gains_.array())).sum();
  mean_outside_ = lost;
  if (unseen == 0) return;

  const Projection filtered = solve(first.distances);
  const RowVector mean = column_means(team, filtered.outside);
  const double noise = column_means(team, outside_noise(filtered.inside))(0);
  mean_outside_ = std::clamp(mean(0), 0.0, std::max(2 * (lost + thin * unseen), mean(0) - doubt * std::sqrt(noise)));
  outside_variance_ =
      std::max(variances(filtered.outside, mean)(0) - (1 + doubt) * noise, mean_outside_ * mean_outside_ / 2);
  cosine_share_ = mean_outside_ > lost ? 1 - lost / mean_outside_ : 0;
}

/// The variance of the squared distances outside, which inherit the errors of both squared norms.
Vector Trilateration::outside_noise(const Matrix& inside) const {
  const Vector magnified =
      (inside * gains_.cwiseQuotient(frame_.svd.values.transpose()).asDiagonal()).rowwise().squaredNorm();
  return variance_ * (magnified.array() + 1.0 / static_cast<double>(frame_.anchors.rows()));
}

Projection Trilateration::solve(const Matrix& distances) const {
  Matrix q = linearised(distances);
  fill_gaps(q);
  const Vector squared_norms = q.rowwise().mean();  // the anchors sum to zero
  q.colwise() -= squared_norms;
  Matrix inside = q * Matrix(frame_.svd.left * (-0.5 * frame_.svd.values.cwiseInverse()).asDiagonal());
  if (gains_.size() > 0) inside = ((inside.rowwise() - mean_) * gains_.asDiagonal()).rowwise() + mean_;
  Vector outside = squared_norms - inside.rowwise().squaredNorm();
  return {std::move(inside), std::move(outside)};
}

Projection Trilateration::project(const Matrix& distances) const {
  Projection projection = solve(distances);
  auto squares = projection.outside.array();
  if (frame_.spans_everything()) {
    squares = mean_outside_;
  } else if (noise_ > 0) {
    squares = mean_outside_ + (squares - mean_outside_) * outside_variance_ /
                                  (outside_variance_ + outside_noise(projection.inside).array());
  }
  squares = squares.max(0).sqrt();
  return projection;
}

double Trilateration::residual_cosine() const { return cosine_share_ * anchors_cosine(frame_); }

}  // namespace graphveil::ppda
