#include "graphveil/ppda/measures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/stop.hpp"

namespace graphveil::ppda {

using namespace numeric;

double relative_error(parallel::Team& team, const Points& truth, const Points& estimate, std::span<const int> sample) {
  constexpr Index tile = 256;
  std::array sums = {0.0, 0.0};
  for (size_t start = 0; start < sample.size(); start += tile) {
    const auto columns = sample.subspan(start, std::min<size_t>(tile, sample.size() - start));
    for (Index first = 0; first < truth.size(); first += tile) {
      stop::check();
      const parallel::Range rows{first, std::min(tile, truth.size() - first)};
      const Matrix squares = truth.squared_distances(rows, columns);
      sums[0] += (estimate.squared_distances(rows, columns).cwiseSqrt() - squares.cwiseSqrt()).squaredNorm();
      sums[1] += squares.sum();
    }
  }
  team.sum(sums);
  return std::sqrt(sums[0] / sums[1]);
}

double exposure_of_copy(const Matrix& rows, const Matrix& copy) {
  return std::max(0.0, 1 - centred(rows - copy).squaredNorm() / centred(rows).squaredNorm());
}

double exposure_of_axes(const Matrix& rows, const Matrix& embedding) {
  const Matrix truth = centred(rows);
  const Vector norms = truth.colwise().norm();
  std::vector<Index> by_variance(norms.size());
  std::iota(by_variance.begin(), by_variance.end(), 0);
  std::ranges::stable_sort(by_variance, std::greater(), [&](Index column) { return norms(column); });

  const Matrix points = centred(embedding);
  const Matrix scores = points * symmetric_spectrum(points.transpose() * points).vectors.rowwise().reverse().eval();
  double explained = 0;
  for (Index axis = 0; axis < std::min(scores.cols(), truth.cols()); ++axis) {
    const Index column = by_variance[axis];
    const double length = scores.col(axis).norm();
    if (length == 0) break;
    // A guess of norm s along a unit vector u explains 2 s |u . x| - s^2 of a column x.
    const double along = std::abs(scores.col(axis).dot(truth.col(column))) / length;
    explained += std::max({0.0, length * (2 * along - length), norms(column) * (2 * along - norms(column))});
  }
  return explained / truth.squaredNorm();
}

}  // namespace graphveil::ppda
