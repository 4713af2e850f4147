#include "graphveil/cluster/laplacian.hpp"
#include "graphveil/cluster/methods.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

std::vector<int> nearest_centres(const Eigen::Ref<const RowMajor>& rows, const Matrix& centres) {
  constexpr Index block = 2048;
  const Vector half_norms = centres.rowwise().squaredNorm() / 2;
  std::vector<int> labels(rows.rows());
  Matrix products;
  for (Index first = 0; first < rows.rows(); first += block) {
    products.noalias() = centres * rows.middleRows(first, std::min(block, rows.rows() - first)).transpose();
    for (Index i = 0; i < products.cols(); ++i) (half_norms - products.col(i)).minCoeff(&labels[first + i]);
  }
  return labels;
}

/// Lloyd's k-means, from rows that differ. It stops before a step that would leave a cluster empty.
Labelling k_means(parallel::Team& team, const RowMajor& rows, const std::vector<int>& seeds) {
  constexpr int most_steps = 50;
  const auto [first, size] = team.share(rows.rows());
  Matrix centres = rows(seeds, Eigen::placeholders::all);
  std::vector<int> labels;
  for (int step = 0; step < most_steps; ++step) {
    stop::check();
    std::vector<int> next = team.gather(nearest_centres(rows.middleRows(first, size), centres));
    RowMajor sums = RowMajor::Zero(centres.rows(), centres.cols());
    Vector sizes = Vector::Zero(centres.rows());
    for (Index i = 0; i < rows.rows(); ++i) {
      sums.row(next[i]) += rows.row(i);
      ++sizes(next[i]);
    }
    if (step > 0 && (next == labels || sizes.minCoeff() == 0)) break;
    labels = std::move(next);
    centres = sizes.cwiseMax(1).cwiseInverse().asDiagonal() * sums;
  }
  return Labelling::of(std::move(labels));
}

}  // namespace

// Rows are put on the unit sphere (Ng et al. 2001). A pivoted QR picks one row from each cluster (Damle et al. 2019),
// so the result needs no restarts, and does not depend on the basis that the solver found.
Labelling spectral(parallel::Team& team, const WeightedGraph& graph, int clusters) {
  constexpr double share = 0.01;  // relative, since a long thin graph has tiny eigenvalues that all matter
  RowMajor rows =
      lowest_spectrum(team, graph, {.count = clusters, .normalised = true, .tolerance = 1e-8, .share = share}).vectors;
  const std::vector<int> seeds = independent_columns(rows.transpose(), clusters);
  rows.rowwise().normalize();
  return k_means(team, rows, seeds);
}

}  // namespace graphveil::cluster
