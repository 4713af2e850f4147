#include "graphveil/cluster/clr.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "graphveil/core/stop.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

/// Points x (count - 1), zeros included.
std::vector<double> adaptive_weights(const Neighbours& neighbours) {
  const size_t links = neighbours.count - 1;
  std::vector<double> weights;
  for (size_t start = 0; start < neighbours.indices.size(); start += neighbours.count) {
    const auto near = std::span(neighbours.squared_distances).subspan(start, links);
    const double beyond = neighbours.squared_distances[start + links];
    double total = 0;
    for (const double distance : near) total += beyond - distance;
    for (const double distance : near) {
      weights.push_back(total > 0 ? (beyond - distance) / total : 1 / static_cast<double>(links));
    }
  }
  return weights;
}

/// (S + S') / 2.
WeightedGraph symmetrised(const Neighbours& neighbours, const std::vector<double>& weights) {
  const size_t links = neighbours.count - 1;
  WeightedGraph graph{static_cast<int>(weights.size() / links), {}};
  for (int node = 0; node < graph.nodes; ++node) {
    for (size_t k = 0; k < links; ++k) {
      const double weight = weights[node * links + k];
      if (weight > 0) graph.edges.push_back({node, neighbours.indices[node * (links + 1) + k], weight / 2});
    }
  }
  return graph;
}

std::vector<double> reweighted(const Neighbours& neighbours, const std::vector<double>& initial, const RowMajor& basis,
                               double lambda) {
  const size_t links = neighbours.count - 1;
  std::vector<double> weights = initial;
  for (Index node = 0; node < basis.rows(); ++node) {
    auto row = std::span(weights).subspan(node * links, links);
    row = row.first(std::ranges::find(row, 0.0) - row.begin());  // weights fall along a row, so this is its support
    for (size_t k = 0; k < row.size(); ++k) {
      row[k] -= lambda / 2 * (basis.row(node) - basis.row(neighbours.indices[node * (links + 1) + k])).squaredNorm();
    }
    project_on_simplex(row);
  }
  return weights;
}

/// Single linkage on the groups' centres: their minimum spanning tree (Prim), less its longest edges.
Labelling merged(const Labelling& groups, const Points& points, int wanted) {
  RowMajor centres = RowMajor::Zero(groups.count, points.coordinates().cols());
  Vector sizes = Vector::Zero(groups.count);
  for (Index i = 0; i < points.size(); ++i) {
    centres.row(groups.labels[i]) += points.coordinates().row(i);
    ++sizes(groups.labels[i]);
  }
  centres.array().colwise() /= sizes.array();

  WeightedGraph tree{groups.count, {}};
  std::vector<WeightedGraph::Edge> outside;
  for (int group = 1; group < groups.count; ++group) outside.push_back({group, 0, std::numeric_limits<double>::max()});
  for (int newest = 0; !outside.empty();) {
    for (auto& edge : outside) {
      const double distance = (centres.row(edge.from) - centres.row(newest)).squaredNorm();
      if (distance < edge.weight) edge = {edge.from, newest, distance};
    }
    const auto nearest = std::ranges::min_element(outside, {}, &WeightedGraph::Edge::weight);
    newest = nearest->from;
    tree.edges.push_back(*nearest);
    outside.erase(nearest);
  }
  std::ranges::stable_sort(tree.edges, {}, &WeightedGraph::Edge::weight);
  tree.edges.resize(groups.count - wanted);

  const Labelling joined = components(tree);
  Labelling result{groups.labels, joined.count};
  for (int& label : result.labels) label = joined.labels[label];
  return result;
}

}  // namespace

WeightedGraph adaptive_graph(const Neighbours& neighbours) {
  return symmetrised(neighbours, adaptive_weights(neighbours));
}

void project_on_simplex(std::span<double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted, std::greater());
  const double top = sorted[0];  // taken off first, so that huge values do not swallow the 1
  double sum = 0;
  double shift = 0;
  for (size_t k = 0; k < sorted.size(); ++k) {
    sum += sorted[k] - top;
    const double candidate = (sum - 1) / static_cast<double>(k + 1);
    if (sorted[k] - top > candidate) shift = candidate;
  }
  for (double& value : values) value = std::max(value - top - shift, 0.0);
}

Labelling clr(parallel::Team& team, const Points& points, const Neighbours& neighbours, int clusters) {
  constexpr int most_rounds = 60;
  const std::vector<double> initial = adaptive_weights(neighbours);
  WeightedGraph graph = symmetrised(neighbours, initial);
  Labelling best = components(graph);
  if (best.count >= clusters) return merged(best, points, clusters);

  RowMajor basis = lowest_spectrum(team, graph, clusters).vectors;
  double lambda = 0.1;
  for (int round = 0; round < most_rounds && best.count != clusters; ++round) {
    stop::check();
    graph = symmetrised(neighbours, reweighted(neighbours, initial, basis, lambda));
    const Labelling parts = components(graph);
    if (best.count < clusters ? parts.count > best.count : parts.count >= clusters && parts.count < best.count)
      best = parts;
    if (parts.count < clusters) basis = lowest_spectrum(team, graph, clusters).vectors;
    lambda *= parts.count < clusters ? 2 : 0.5;
  }
  return best.count > clusters ? merged(best, points, clusters) : best;
}

}  // namespace graphveil::cluster
