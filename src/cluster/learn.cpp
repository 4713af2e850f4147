#include "graphveil/cluster/learn.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/stop.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;
using Edge = WeightedGraph::Edge;

/// (S + S') / 2, where `weight(distances, k)` is a point's entry in S for its k-th neighbour.
WeightedGraph symmetrised(int nodes, const Neighbours& neighbours, size_t links, const auto& weight) {
  WeightedGraph graph{nodes, {}, neighbours.cells};
  graph.edges.reserve(neighbours.queries.size() * links);
  for (size_t i = 0; i < neighbours.queries.size(); ++i) {
    for (size_t k = 0; k < links; ++k) {
      const double entry = weight(neighbours.distances_of(i), k);
      if (entry > 0) graph.edges.push_back({neighbours.queries[i], neighbours.of(i)[k], entry / 2});
    }
  }
  return graph;
}

/// How much nearer the first `links` neighbours are than the next, in sum.
double lead(std::span<const double> distances, int links) {
  double total = 0;
  for (const double distance : distances.first(links)) total += distances[links] - distance;
  return total;
}

/// A point on its own has `links` edges from the scale 1 / sqrt(z * lead) on, z being its next neighbour's distance.
/// The median over the points stands for all; a mean would be ruled by a few near-duplicates.
double smooth_scale(parallel::Team& team, const Neighbours& neighbours, int links) {
  std::vector<double> scales;
  for (size_t i = 0; i < neighbours.queries.size(); ++i) {
    const auto distances = neighbours.distances_of(i);
    const double gap = lead(distances, links) > 0 ? lead(distances, links) : distances[links];
    if (gap > 0) scales.push_back(1 / (std::sqrt(distances[links]) * std::sqrt(gap)));
  }
  scales = team.gather(std::move(scales));
  if (scales.empty()) return 1;
  const auto middle = scales.begin() + std::ssize(scales) / 2;
  std::ranges::nth_element(scales, middle);
  return *middle;
}

}  // namespace

WeightedGraph nearest_graph(int nodes, const Neighbours& neighbours, int links) {
  return symmetrised(nodes, neighbours, links, [&](auto /*distances*/, size_t /*k*/) { return 1.0 / links; });
}

WeightedGraph adaptive_graph(int nodes, const Neighbours& neighbours, int links) {
  double total = 0;
  return symmetrised(nodes, neighbours, links, [&](std::span<const double> distances, size_t k) {
    if (k == 0) total = lead(distances, links);
    return total > 0 ? (distances[links] - distances[k]) / total : 1.0 / links;
  });
}

// Chambolle and Pock's primal-dual method, with diagonal steps. A node's dual variable tends to 1 / degree.
WeightedGraph smooth_weights(WeightedGraph candidates) {
  constexpr int most_iterations = 5000;
  constexpr double tolerance = 1e-6;
  using Array = Eigen::ArrayXd;
  const std::vector<Edge>& edges = candidates.edges;
  Array counts = Array::Zero(candidates.nodes);
  Array shortest = Array::Constant(candidates.nodes, std::numeric_limits<double>::max());
  for (const auto [from, to, distance] : edges) {
    for (const int node : {from, to}) {
      ++counts(node);
      shortest(node) = std::min(shortest(node), distance);
    }
  }
  // A remote node has tiny weights and a huge dual variable, so its steps are scaled to that.
  const Array size = 1 + 2 * shortest;
  const Array dual_steps = size / counts;
  Array duals = size;
  std::vector<double> weights(edges.size());
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    stop::check();
    Array degrees = Array::Zero(candidates.nodes);  // of the extrapolated weights
    double change = 0;
    for (size_t e = 0; e < edges.size(); ++e) {
      const auto [from, to, distance] = edges[e];
      const double step = 1 / (size(from) + size(to));
      const double weight =
          std::max(weights[e] + step * (duals(from) + duals(to) - 2 * distance), 0.0) / (1 + 2 * step);
      change = std::max(change, std::abs(weight - weights[e]) / step);
      degrees(from) += 2 * weight - weights[e];
      degrees(to) += 2 * weight - weights[e];
      weights[e] = weight;
    }
    if (change < tolerance && ((degrees * duals - 1).abs() < tolerance).all()) break;
    const Array moved = duals - dual_steps * degrees;
    duals = (moved + (moved.square() + 4 * dual_steps).sqrt()) / 2;
  }
  for (size_t e = 0; e < edges.size(); ++e) candidates.edges[e].weight = weights[e];
  std::erase_if(candidates.edges, [](const Edge& edge) { return edge.weight == 0; });
  return candidates;
}

WeightedGraph smooth_graph(parallel::Team& team, int nodes, const Neighbours& neighbours, int links) {
  const double scale = smooth_scale(team, neighbours, links);
  std::vector<Edge> pairs;
  for (size_t i = 0; i < neighbours.queries.size(); ++i) {
    for (size_t k = 0; k < neighbours.count; ++k) {
      const auto [low, high] = std::minmax(neighbours.queries[i], neighbours.of(i)[k]);
      pairs.push_back({low, high, scale * neighbours.distances_of(i)[k]});
    }
  }
  pairs = team.gather(std::move(pairs));
  const auto ends = [](const Edge& edge) { return std::pair(edge.from, edge.to); };
  std::ranges::stable_sort(pairs, {}, ends);
  pairs.erase(std::ranges::unique(pairs, {}, ends).begin(), pairs.end());

  WeightedGraph both_ways{nodes, {}, neighbours.cells};
  for (const auto [from, to, weight] : smooth_weights({nodes, std::move(pairs)}).edges) {
    both_ways.edges.insert(both_ways.edges.end(), {{from, to, weight / 2}, {to, from, weight / 2}});
  }
  WeightedGraph own = own_part(team, std::move(both_ways));
  std::ranges::sort(own.edges, {}, ends);
  return own;
}

}  // namespace graphveil::cluster
