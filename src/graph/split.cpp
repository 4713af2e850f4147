#include "graphveil/graph/split.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/core/error.hpp"
#include "graphveil/core/random.hpp"

namespace graphveil {

std::vector<int> Split::released() const {
  std::vector<int> both = train;
  both.insert(both.end(), validation.begin(), validation.end());
  return both;
}

Split stratified_split(const GraphSet& set, int64_t seed, bool with_test) {
  const size_t size = set.graphs.size();
  require(size >= 3, "a split needs at least 3 graphs, and there are {}", size);

  // Each class is spread evenly over [0, 1], so every cut through that order is stratified, and the only
  // graph of a class, at 0.5, is a training graph.
  std::vector<double> members(set.classes());
  std::vector<double> seen(set.classes());
  std::vector<double> position(size);
  for (const Graph& graph : set.graphs) ++members[graph.label];
  std::vector<int> order = Random(seed, "split").permutation(size);
  for (const int index : order) {
    const int label = set.graphs[index].label;
    position[index] = (seen[label]++ + 0.5) / members[label];
  }
  std::ranges::stable_sort(order, {}, [&](int index) { return position[index]; });

  const auto take_last = [&](double share) {
    const auto first = order.end() - std::max(1L, std::lround(share * static_cast<double>(size)));
    std::vector<int> part(first, order.end());
    order.erase(first, order.end());
    std::ranges::sort(part);
    return part;
  };
  Split split;
  if (with_test) split.test = take_last(0.2);
  split.validation = take_last(with_test ? 0.1 : 0.125);
  std::ranges::sort(order);
  split.train = std::move(order);
  return split;
}

}  // namespace graphveil
