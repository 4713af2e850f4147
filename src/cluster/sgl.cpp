// Minimises -sum log l_i + tr(S Lw) + (beta / 2) |Lw - U diag(l) U'|^2 in turn over U, l and w >= 0. For the covariance
// S that double-centring gives, tr(S Lw) is the sum of w_ij distance_ij^2, so S itself is never formed.
#include <cmath>

#include "graphveil/cluster/methods.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/neighbours.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

/// Projected gradient steps of exact length, one weight at a time.
void fit_weights(Matrix& laplacian, const Matrix& target, const Matrix& distances, double beta) {
  constexpr int sweeps = 8;
  Vector excess = laplacian.diagonal() - target.diagonal();
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Index j = 0; j < laplacian.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        const double weight = -laplacian(i, j);
        const double gradient = excess(i) + excess(j) + 2 * (weight + target(i, j)) + distances(i, j) / beta;
        const double moved = std::max(weight - gradient / 4, 0.0);
        if (moved == weight) continue;
        laplacian(i, j) = laplacian(j, i) = -moved;
        excess(i) += moved - weight;
        excess(j) += moved - weight;
      }
    }
  }
  laplacian.diagonal() = excess + target.diagonal();
}

WeightedGraph graph_of(const Matrix& laplacian) {
  WeightedGraph graph{static_cast<int>(laplacian.rows()), {}};
  for (int j = 0; j < graph.nodes; ++j) {
    for (int i = 0; i < j; ++i) {
      if (laplacian(i, j) < 0) graph.edges.push_back({j, i, -laplacian(i, j)});
    }
  }
  return graph;
}

}  // namespace

WeightedGraph sgl(const Points& points, const WeightedGraph& start, double unit, int clusters, double beta) {
  constexpr int most_rounds = 100;
  constexpr double settled = 1e-4;
  constexpr double momentum = 0.8;
  constexpr double nugget = 0.1;  // as the identity added to S; without it, equal points attract without bound
  const Index size = points.size();
  const Matrix distances = points.squared_distances({0, size}, indices_in({0, size})).array() / unit + nugget;

  Matrix laplacian = dense_laplacian(start);
  Matrix previous = laplacian;
  for (int round = 1; round <= most_rounds; ++round) {
    stop::check();
    // Plain alternation is several times slower, so U and l come from a Laplacian that is carried on a little.
    const auto [values, vectors] = symmetric_spectrum(laplacian + momentum * (laplacian - previous));
    previous = laplacian;
    const Eigen::ArrayXd upper = values.tail(size - clusters);
    const Matrix root = vectors.rightCols(size - clusters) *
                        ((upper + (upper.square() + 4 / beta).sqrt()) / 2).sqrt().matrix().asDiagonal();
    fit_weights(laplacian, root * root.transpose(), distances, beta);
    if ((laplacian - previous).norm() <= settled * laplacian.norm()) break;
  }
  return graph_of(laplacian);
}

}  // namespace graphveil::cluster
