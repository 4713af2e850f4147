#include "graphveil/ppda/generators.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "graphveil/cluster/graph.hpp"
#include "graphveil/core/text.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;
using cluster::WeightedGraph;

WeightedGraph where(int nodes, const auto& linked) {
  WeightedGraph graph{nodes, {}};
  for (int high = 0; high < nodes; ++high) {
    for (int low = 0; low < high; ++low) {
      if (linked(low, high)) graph.edges.push_back({low, high, 1});
    }
  }
  return graph;
}

WeightedGraph erdos_renyi(int nodes, Random& random) {
  return where(nodes, [&](int, int) { return random.uniform() < 0.1; });
}

WeightedGraph geometric(int nodes, Random& random) {
  std::vector<std::array<double, 2>> places(nodes);
  for (auto& place : places) place = {random.uniform(), random.uniform()};
  return where(
      nodes, [&](int a, int b) { return std::hypot(places[a][0] - places[b][0], places[a][1] - places[b][1]) <= 0.1; });
}

/// From a path of three, each new node links to two others, drawn in proportion to their degrees.
WeightedGraph barabasi_albert(int nodes, Random& random) {
  WeightedGraph graph{nodes, {{0, 1, 1}, {0, 2, 1}}};
  for (int node = 3; node < nodes; ++node) {
    std::set<int> targets;
    while (targets.size() < 2) {
      const auto& edge = graph.edges[random.below(graph.edges.size())];
      targets.insert(random.below(2) == 0 ? edge.from : edge.to);
    }
    for (const int target : targets) graph.edges.push_back({target, node, 1});
  }
  return graph;
}

}  // namespace

const std::vector<Generator>& generators() {
  constexpr int64_t dense_limit = 10000;  // a field takes a dense eigendecomposition
  static const std::vector<Generator> all = {{"er", 200, 0, dense_limit},
                                             {"ba", 400, 0, dense_limit},
                                             {"rgg", 700, 0, dense_limit},
                                             {"blobs", 1000, 5, 10000000}};
  return all;
}

const Generator* find_generator(std::string_view name) {
  const auto match = std::ranges::find(generators(), lower(name), &Generator::name);
  return match == generators().end() ? nullptr : &*match;
}

FeatureTable generate(const Generator& generator, int64_t rows, int dimension, int64_t seed) {
  Random random(seed, generator.name);
  FeatureTable table;
  table.rows = rows;
  table.columns = dimension;
  table.classes = generator.classes;
  table.values.resize(rows * dimension);
  Eigen::Map<RowMajor> values(table.values.data(), rows, dimension);
  if (generator.classes > 0) {  // unit Gaussians around centres that are uniform in [-10, 10]
    RowMajor centres(generator.classes, dimension);
    std::generate_n(centres.data(), centres.size(), [&] { return 20 * random.uniform() - 10; });
    for (int64_t row = 0; row < rows; ++row) {
      table.labels.push_back(static_cast<int>(row % generator.classes));
      values.row(row) = centres.row(table.labels.back()) + gaussian(1, dimension, random);
    }
    return table;
  }
  const auto make = generator.name == "er" ? erdos_renyi : generator.name == "ba" ? barabasi_albert : geometric;
  values = gaussian_field(dense_laplacian(make(static_cast<int>(rows), random)), dimension, random);
  return table;
}

}  // namespace graphveil::ppda
