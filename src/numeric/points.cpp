#include "graphveil/numeric/points.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace graphveil::numeric {

using Eigen::placeholders::all;

Points::Points(RowMajor coordinates, Vector spread)
    : coordinates_(std::move(coordinates)), spread_(spread.size() > 0 ? std::move(spread) : Vector::Zero(size())) {
  RowVector centre = RowVector::Zero(coordinates_.cols());
  for (Index i = 0; i < size(); ++i) centre += coordinates_.row(i);
  coordinates_.rowwise() -= centre / static_cast<double>(size());
  norms_ = coordinates_.rowwise().squaredNorm() + spread_;
  if (!norms_.allFinite()) throw std::runtime_error("the points' coordinates are not finite");
  floor_ = 1e-20 * norms_.mean();
}

// Equal points are side by side along any direction.
std::vector<int> Points::originals() const {
  Random random(0, "originals");
  const Vector direction = gaussian(coordinates_.cols(), 1, random).normalized();
  const Vector errors = spread_.cwiseSqrt();
  const Vector keys = coordinates_ * direction + errors;
  const double reach = std::sqrt(floor_);
  std::vector<int> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int point) { return keys(point); });

  std::vector<int> leaders(size());
  std::vector<int> firsts(size(), static_cast<int>(size()));
  std::vector<int> recent;
  for (const int point : order) {
    std::erase_if(recent, [&](int other) { return keys(other) < keys(point) - 2 * reach; });
    const auto twin = std::ranges::find_if(recent, [&](int other) {
      return std::abs(errors(point) - errors(other)) <= reach &&
             (coordinates_.row(point) - coordinates_.row(other)).norm() <= reach;
    });
    leaders[point] = twin == recent.end() ? point : *twin;
    if (leaders[point] == point) recent.push_back(point);
    firsts[leaders[point]] = std::min(firsts[leaders[point]], point);
  }
  for (int& leader : leaders) leader = firsts[leader];
  return leaders;
}

Points Points::subset(const std::vector<int>& indices) const {
  Points part(coordinates_(indices, all), spread_(indices));
  if (!is_corrected()) return part;
  part.correction_ = {correction_.left(indices, all), correction_.right(indices, all), {}};
  for (const int index : indices) part.correction_.groups.push_back(correction_.groups[index]);
  return part;
}

double Points::squared_distance(Index i, Index j) const {
  double exact = (coordinates_.row(i) - coordinates_.row(j)).squaredNorm() + spread_(i) + spread_(j);
  if (is_corrected() && correction_.groups[i] == correction_.groups[j])
    exact -= 2 * correction_.left.row(i).dot(correction_.right.row(j));
  if (i == j || exact <= floor_) return 0;
  constexpr uint64_t dropped = (uint64_t{1} << 29) - 1;
  // The odd offset keeps the steps away from whole numbers, which real data is full of.
  constexpr uint64_t offset = 0x0f1bbcdd;
  return std::bit_cast<double>((std::bit_cast<uint64_t>(exact) + offset) & ~dropped);
}

Matrix Points::corrections(parallel::Range from, std::span<const int> to) const {
  Matrix result = correction_.left.middleRows(from.first, from.size) * RowMajor(correction_.right(to, all)).transpose();
  for (Index j = 0; j < result.cols(); ++j) {
    for (Index i = 0; i < from.size; ++i) {
      if (correction_.groups[from.first + i] != correction_.groups[to[j]]) result(i, j) = 0;
    }
  }
  return result;
}

Matrix Points::squared_distances(parallel::Range from, std::span<const int> to) const {
  Matrix result = coordinates_.middleRows(from.first, from.size) * RowMajor(coordinates_(to, all)).transpose();
  if (is_corrected()) result += corrections(from, to);
  for (Index j = 0; j < result.cols(); ++j) {
    result.col(j) = (norms_.segment(from.first, from.size).array() + norms_(to[j]) - 2 * result.col(j).array()).max(0);
    if (to[j] >= from.first && to[j] < from.first + from.size) result(to[j] - from.first, j) = 0;
  }
  return result;
}

}  // namespace graphveil::numeric
