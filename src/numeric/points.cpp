#include "graphveil/numeric/points.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <queue>

#include "graphveil/core/stop.hpp"

namespace graphveil::numeric {
namespace {

double kth_lowest(const Eigen::Ref<const Vector>& values, int k) {
  std::priority_queue<double> lowest(values.begin(), values.begin() + k);
  for (Index i = k; i < values.size(); ++i) {
    if (values(i) >= lowest.top()) continue;
    lowest.pop();
    lowest.push(values(i));
  }
  return lowest.top();
}

}  // namespace

Points::Points(const Matrix& coordinates, Vector spread)
    : coordinates_(centred(coordinates)),
      spread_(spread.size() > 0 ? std::move(spread) : Vector::Zero(coordinates.rows())),
      norms_(coordinates_.rowwise().squaredNorm() + spread_),
      slack_(1e-12 * norms_.maxCoeff()),
      floor_(1e-20 * norms_.mean()) {}

double Points::squared_distance(Index i, Index j) const {
  const double exact = (coordinates_.row(i) - coordinates_.row(j)).squaredNorm() + spread_(i) + spread_(j);
  if (i == j || exact <= floor_) return 0;
  constexpr uint64_t dropped = (uint64_t{1} << 29) - 1;
  // The odd offset keeps the steps away from whole numbers, which real data is full of.
  constexpr uint64_t offset = 0x0f1bbcdd;
  return std::bit_cast<double>((std::bit_cast<uint64_t>(exact) + offset) & ~dropped);
}

Matrix Points::rough_squared_distances(Index first, Index count) const {
  Matrix result = coordinates_ * coordinates_.middleRows(first, count).transpose();
  for (Index j = 0; j < count; ++j) {
    result.col(j) = (norms_.array() + norms_(first + j) - 2 * result.col(j).array()).max(0);
    result(first + j, j) = 0;
  }
  return result;
}

Neighbours nearest_neighbours(parallel::Team& team, const Points& points, int count) {
  const auto [first, size] = team.share(points.size());
  Neighbours own{.count = count, .indices = {}, .squared_distances = {}};
  std::vector<std::pair<double, int>> near;
  for (Index start = first; start < first + size; start += Points::block) {
    stop::check();
    Matrix rough = points.rough_squared_distances(start, std::min(Points::block, first + size - start));
    for (Index j = 0; j < rough.cols(); ++j) {
      rough(start + j, j) = std::numeric_limits<double>::infinity();
      const double reach = kth_lowest(rough.col(j), count) * (1 + 1e-6) + points.slack();
      near.clear();
      for (int other = 0; other < points.size(); ++other) {
        if (rough(other, j) <= reach) near.emplace_back(points.squared_distance(start + j, other), other);
      }
      if (std::ssize(near) < count) throw std::runtime_error("distances are not finite");
      std::partial_sort(near.begin(), near.begin() + count, near.end());
      for (int k = 0; k < count; ++k) {
        own.squared_distances.push_back(near[k].first);
        own.indices.push_back(near[k].second);
      }
    }
  }
  return {count, team.gather(std::move(own.indices)), team.gather(std::move(own.squared_distances))};
}

}  // namespace graphveil::numeric
