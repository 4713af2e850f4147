#include "graphveil/ppda/anchors.hpp"

#include <cmath>

namespace graphveil::ppda {

using namespace numeric;

// Helmert's basis of the vectors that sum to zero has a regular simplex for its rows.
Matrix regular_simplex(Index corners, double radius) {
  Matrix basis = Matrix::Zero(corners, corners - 1);
  for (Index k = 1; k < corners; ++k) {
    basis.col(k - 1).head(k).setOnes();
    basis(k, k - 1) = -static_cast<double>(k);
  }
  basis.colwise().normalize();
  return basis * (radius / basis.row(0).norm());
}

Placement::Placement(const Secret& secret, Index features, Index dimension, double radius)
    : shift(secret.derive("shift").normals(0, dimension) * (radius / std::sqrt(dimension))) {
  const Secret turn = secret.derive("turn");
  Matrix draws(features, dimension);
  for (Index k = 0; k < dimension; ++k) draws.col(k) = turn.normals(k, features);
  axes = orthonormalised(draws);
  // With these signs the factor is unique, whichever LAPACK computes it.
  for (Index k = 0; k < dimension; ++k) axes.col(k) *= std::copysign(1.0, axes.col(k).dot(draws.col(k)));
}

Matrix anchor_distances(const Matrix& rows, const Matrix& anchors) {
  const RowVector centre = anchors.colwise().mean();
  return squared_distances(rows.rowwise() - centre, anchors.rowwise() - centre).cwiseSqrt();
}

}  // namespace graphveil::ppda
