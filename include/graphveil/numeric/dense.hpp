#pragma once

#include <Eigen/Core>

#include "graphveil/core/random.hpp"
#include "graphveil/parallel/team.hpp"

/// Dense matrices that each rank holds whole. A set of points has one point in each row.
namespace graphveil::numeric {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using RowVector = Eigen::RowVectorXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Eigen::Index;

struct Spectrum {
  Vector values;  ///< Ascending.
  Matrix vectors;
};
Spectrum symmetric_spectrum(Matrix matrix);

/// matrix = left * diag(values) * right', without the directions whose singular value is rounding noise.
struct Svd {
  Matrix left;
  Vector values;  ///< Descending.
  Matrix right;
};
Svd reduced_svd(Matrix matrix);

/// Q of a QR decomposition.
Matrix orthonormalised(Matrix columns);

/// The indices of `count` columns that are as independent as can be.
std::vector<int> independent_columns(Matrix matrix, Index count);

/// Filled row by row, so that more rows do not change the first ones.
Matrix gaussian(Index rows, Index columns, Random& random);

/// Some rows of a table of draws.
Matrix gaussian(parallel::Range rows, Index columns, const RandomTable& draws);

/// `count` columns drawn from N(0, L^+), for a Laplacian L.
Matrix gaussian_field(const Matrix& laplacian, Index count, Random& random);

Matrix centred(const Matrix& points);

/// By one matrix product, so with an error of rounding times the points' squared norms.
Matrix squared_distances(const Matrix& from, const Matrix& to);

/// Collective. Every rank's rows, in rank order.
RowMajor gather_rows(parallel::Team& team, RowMajor own);

/// Collective. The sum of every rank's matrix.
Matrix summed(parallel::Team& team, Matrix own);

}  // namespace graphveil::numeric
