#include <algorithm>

#include "graphveil/cluster/laplacian.hpp"
#include "graphveil/cluster/methods.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;
using Edge = WeightedGraph::Edge;

/// (S + S') / 2, where row i of S is the simplex projection of a_i - (lambda / 2) |f_i - f_j|^2 over a_i's support.
WeightedGraph reweighted(const WeightedGraph& initial, const RowMajor& basis, double lambda) {
  WeightedGraph graph{initial.nodes, {}, initial.cells};
  std::vector<double> row;
  for (auto first = initial.edges.begin(); first != initial.edges.end(); first += std::ssize(row)) {
    const std::span edges(
        first, std::find_if(first, initial.edges.end(), [&](const Edge& edge) { return edge.from != first->from; }));
    double total = 0;
    for (const Edge& edge : edges) total += edge.weight;
    row.clear();
    for (const auto [from, to, weight] : edges)
      row.push_back(weight / total - lambda / 2 * (basis.row(from) - basis.row(to)).squaredNorm());
    project_on_simplex(row);
    for (size_t k = 0; k < row.size(); ++k) {
      if (row[k] > 0) graph.edges.push_back({edges[k].from, edges[k].to, row[k] / 2});
    }
  }
  return graph;
}

}  // namespace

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

WeightedGraph clr(parallel::Team& team, const WeightedGraph& initial, int clusters) {
  constexpr int most_rounds = 60;
  constexpr double tolerance = 1e-7;
  WeightedGraph best = initial;
  int best_count = components(team, best).count;
  if (best_count >= clusters) return best;

  Matrix basis = lowest_spectrum(team, initial, {.count = clusters, .tolerance = tolerance}).vectors;
  double lambda = 0.1;
  for (int round = 0; round < most_rounds && best_count != clusters; ++round) {
    stop::check();
    WeightedGraph graph = reweighted(initial, basis, lambda);
    const int count = components(team, graph).count;
    if (count < clusters)
      basis = lowest_spectrum(team, graph, {.count = clusters, .tolerance = tolerance, .start = &basis}).vectors;
    lambda *= count < clusters ? 2 : 0.5;
    if (best_count < clusters ? count > best_count : count >= clusters && count < best_count) {
      best = std::move(graph);
      best_count = count;
    }
  }
  return best;
}

}  // namespace graphveil::cluster
