#include "graphveil/experiments/label_pair.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/error.hpp"
#include "graphveil/core/random.hpp"

namespace graphveil::experiments {
namespace {

/// Of 00, 01, 10 and 11.
std::array<double, 4> joint_counts(const io::BinaryLabel& first, const io::BinaryLabel& second) {
  std::array<double, 4> counts{};
  for (size_t i = 0; i < first.values.size(); ++i) {
    if (first.values[i] >= 0 && second.values[i] >= 0) ++counts[2 * first.values[i] + second.values[i]];
  }
  return counts;
}

}  // namespace

std::pair<size_t, size_t> choose_pair(const std::vector<io::BinaryLabel>& labels) {
  require(labels.size() >= 2, "two labels of 0 and 1 are due, and the table has {}", labels.size());
  std::vector<size_t> order(labels.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {}, [&](size_t label) {
    const auto counts = joint_counts(labels[label], labels[label]);
    return std::abs(counts[3] - counts[0]) / (counts[3] + counts[0]);
  });
  order.resize(std::min<size_t>(order.size(), 4));
  std::pair best(order[0], order[1]);
  double least = 1;
  for (size_t second = 1; second < order.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const auto counts = joint_counts(labels[order[first]], labels[order[second]]);
      const double covariance = std::abs(counts[0] * counts[3] - counts[1] * counts[2]) /
                                std::pow(std::reduce(counts.begin(), counts.end()), 2);
      if (covariance < least) best = {order[first], order[second]};
      least = std::fmin(least, covariance);
    }
  }
  return best;
}

std::vector<int> balanced_sample(const io::BinaryLabel& target, const io::BinaryLabel& other) {
  const auto counts = joint_counts(target, other);
  const double most = std::min(counts[1], counts[2]);
  require(most > 0, "the labels {} and {} cannot be told apart: one never holds without the other",
          excerpt(target.name), excerpt(other.name));
  std::array<int, 4> taken{};
  std::vector<int> sample = Random(0, "balanced sample").permutation(target.values.size());
  std::erase_if(sample, [&](int i) {
    return target.values[i] < 0 || other.values[i] < 0 || ++taken[2 * target.values[i] + other.values[i]] > most;
  });
  std::ranges::sort(sample);
  return sample;
}

}  // namespace graphveil::experiments
