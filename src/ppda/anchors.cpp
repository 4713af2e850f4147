#include "graphveil/ppda/anchors.hpp"

#include <cmath>

namespace graphveil::ppda {

using namespace numeric;

Matrix secret_simplex(Index count, Index dimension, double magnitude, Random& random) {
  // An orthonormal basis of the vectors that sum to zero has a regular simplex for its rows.
  const Matrix corners = orthonormalised(centred(gaussian(count, count - 1, random)));
  const Matrix axes = orthonormalised(gaussian(dimension, count - 1, random));
  const RowVector shift = gaussian(1, dimension, random).normalized();
  const Matrix turned = corners * axes.transpose();
  return magnitude * ((turned / corners.row(0).norm()).rowwise() + shift);
}

Matrix anchor_distances(const Matrix& rows, const Matrix& anchors) {
  const RowVector centre = anchors.colwise().mean();
  return squared_distances(rows.rowwise() - centre, anchors.rowwise() - centre).cwiseSqrt();
}

Matrix frame_from_distances(const Matrix& distances) {
  const Index axes = distances.rows() - 1;
  const auto [values, vectors] = symmetric_spectrum(-0.5 * centred(centred(distances.cwiseAbs2()).transpose()));
  return vectors.rightCols(axes) * values.tail(axes).cwiseMax(0).cwiseSqrt().asDiagonal();
}

}  // namespace graphveil::ppda
