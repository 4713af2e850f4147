#include "graphveil/ppda/exact.hpp"

#include <algorithm>
#include <cmath>

namespace graphveil::ppda {

using namespace numeric;

Frame::Frame(const Matrix& coordinates)
    : centre(coordinates.colwise().mean()), anchors(centred(coordinates)), svd(reduced_svd(anchors)) {}

Projection project(const Frame& frame, const Matrix& distances) {
  // q_j = distance_j^2 - |anchor_j|^2 = |x|^2 - 2 anchor_j . x, and the anchors sum to zero.
  Matrix q = distances.cwiseAbs2().rowwise() - RowVector(frame.anchors.rowwise().squaredNorm());
  const Vector squared_norms = q.rowwise().mean();
  q.colwise() -= squared_norms;
  Projection projection{q * Matrix(frame.svd.left * (-0.5 * frame.svd.values.cwiseInverse()).asDiagonal()),
                        Vector::Zero(q.rows())};
  if (!frame.spans_everything()) {
    projection.outside = (squared_norms - projection.inside.rowwise().squaredNorm()).cwiseMax(0).cwiseSqrt();
  }
  return projection;
}

double residual_cosine(const Frame& frame) {
  const Index count = frame.rank() + 1;
  if (count < 3 || frame.spans_everything()) return 0;
  if (count < frame.anchors.rows()) {  // a dependent anchor lies in the span of the rest, and tells nothing
    Matrix lifted(count, frame.anchors.rows());
    lifted << frame.svd.left.transpose(), RowVector::Constant(lifted.cols(), 1 / std::sqrt(lifted.cols()));
    return residual_cosine(Frame(frame.anchors(independent_columns(lifted, count), Eigen::placeholders::all)));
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

Points exact_embedding(const Projection& projection, double cosine) {
  Matrix coordinates(projection.inside.rows(), projection.inside.cols() + 1);
  coordinates << projection.inside, std::sqrt(cosine) * projection.outside;
  return Points(coordinates, (1 - cosine) * projection.outside.cwiseAbs2());
}

}  // namespace graphveil::ppda
