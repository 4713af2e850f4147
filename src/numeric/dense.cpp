#include "graphveil/numeric/dense.hpp"

#include <algorithm>
#include <complex>

// Eigen ships the header, which MKL and several distributions do not.
#include <Eigen/src/misc/lapacke.h>

#include "graphveil/core/text.hpp"

namespace graphveil::numeric {
namespace {

/// Eigenvalues and singular values this far below the largest are taken for zero.
constexpr double negligible = 1e-10;

void check(lapack_int info, const char* routine) {
  if (info != 0) throw std::runtime_error(formatted("LAPACK's {} failed with code {}", routine, info));
}

lapack_int narrow(Index size) { return static_cast<lapack_int>(size); }

}  // namespace

Spectrum symmetric_spectrum(Matrix matrix) {
  const lapack_int size = narrow(matrix.rows());
  Vector values(size);
  check(LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, matrix.data(), size, values.data()), "dsyevd");
  return {std::move(values), std::move(matrix)};
}

Svd reduced_svd(Matrix matrix) {
  const lapack_int rows = narrow(matrix.rows());
  const lapack_int columns = narrow(matrix.cols());
  const lapack_int most = std::min(rows, columns);
  Matrix left(rows, most);
  Vector values(most);
  Matrix right(most, columns);
  check(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', rows, columns, matrix.data(), rows, values.data(), left.data(), rows,
                       right.data(), most),
        "dgesdd");
  const Index rank = (values.array() > negligible * values(0)).count();
  return {left.leftCols(rank), values.head(rank), right.topRows(rank).transpose()};
}

Matrix orthonormalised(Matrix columns) {
  const lapack_int rows = narrow(columns.rows());
  const lapack_int count = narrow(columns.cols());
  Vector reflectors(count);
  check(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, rows, count, columns.data(), rows, reflectors.data()), "dgeqrf");
  check(LAPACKE_dorgqr(LAPACK_COL_MAJOR, rows, count, count, columns.data(), rows, reflectors.data()), "dorgqr");
  return columns;
}

std::vector<int> independent_columns(Matrix matrix, Index count) {
  const lapack_int rows = narrow(matrix.rows());
  std::vector<int> pivots(matrix.cols());
  Vector reflectors(rows);
  check(LAPACKE_dgeqp3(LAPACK_COL_MAJOR, rows, narrow(matrix.cols()), matrix.data(), rows, pivots.data(),
                       reflectors.data()),
        "dgeqp3");
  pivots.resize(count);
  for (int& pivot : pivots) --pivot;
  return pivots;
}

Matrix gaussian(Index rows, Index columns, Random& random) {
  RowMajor values(rows, columns);
  std::generate_n(values.data(), values.size(), [&] { return random.normal(); });
  return values;
}

Matrix gaussian(parallel::Range rows, Index columns, const RandomTable& draws) {
  return Matrix::NullaryExpr(rows.size, columns, [&](Index i, Index j) { return draws.normal(rows.first + i, j); });
}

Matrix gaussian_field(const Matrix& laplacian, Index count, Random& random) {
  const auto [values, vectors] = symmetric_spectrum(laplacian);
  const Vector deviations = (values.array() > negligible * values.maxCoeff()).select(values.array().rsqrt(), 0);
  // The symmetric root, so that the draw does not depend on the signs of the eigenvectors.
  const Matrix noise = vectors.transpose() * gaussian(laplacian.rows(), count, random);
  return vectors * Matrix(deviations.asDiagonal() * noise);
}

Matrix centred(const Matrix& points) { return points.rowwise() - RowVector(points.colwise().mean()); }

Matrix squared_distances(const Matrix& from, const Matrix& to) {
  const Vector from_norms = from.rowwise().squaredNorm();
  const Vector to_norms = to.rowwise().squaredNorm();
  Matrix result = from * to.transpose();
  for (Index j = 0; j < result.cols(); ++j) {
    result.col(j) = (from_norms.array() + to_norms(j) - 2 * result.col(j).array()).max(0);
  }
  return result;
}

RowMajor gather_rows(parallel::Team& team, RowMajor own) {
  if (team.size() == 1) return own;
  RowMajor all(static_cast<Index>(team.sum_of(static_cast<double>(own.rows()))), own.cols());
  team.gather_into(std::span(own.data(), own.size()), all.data());
  return all;
}

Matrix summed(parallel::Team& team, Matrix own) {
  team.sum(std::span(own.data(), own.size()));
  return own;
}

}  // namespace graphveil::numeric
