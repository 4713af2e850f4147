#include "graphveil/cluster/graph.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <limits>

#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/neighbours.hpp"

namespace graphveil::cluster {

using namespace numeric;
using Edge = WeightedGraph::Edge;

WeightedGraph own_part(const parallel::Team& team, WeightedGraph whole) {
  const parallel::Range own = team.share(whole.nodes);
  std::erase_if(whole.edges,
                [&](const Edge& edge) { return edge.from < own.first || edge.from >= own.first + own.size; });
  return whole;
}

WeightedGraph whole_graph(parallel::Team& team, const WeightedGraph& own) {
  std::vector<Edge> edges = team.gather(own.edges);
  for (Edge& edge : edges) edge = {std::min(edge.from, edge.to), std::max(edge.from, edge.to), edge.weight};
  const auto pair = [](const Edge& edge) { return std::pair(edge.from, edge.to); };
  std::ranges::sort(edges, {}, pair);
  size_t kept = 0;
  for (const Edge edge : edges) {
    if (kept > 0 && pair(edges[kept - 1]) == pair(edge)) {
      edges[kept - 1].weight += edge.weight;
    } else {
      edges[kept++] = edge;
    }
  }
  edges.resize(kept);
  return {own.nodes, std::move(edges)};
}

Labelling Labelling::of(std::vector<int> groups) {
  std::vector<int> number(groups.empty() ? 0 : std::ranges::max(groups) + 1, -1);
  Labelling result{std::move(groups), 0};
  for (int& label : result.labels) {
    if (number[label] < 0) number[label] = result.count++;
    label = number[label];
  }
  return result;
}

Labelling components(parallel::Team& team, const WeightedGraph& graph) {
  boost::disjoint_sets_with_storage<> sets(graph.nodes);
  for (const Edge& edge : graph.edges) sets.union_set(edge.from, edge.to);
  // Each rank joins every node to the lowest node that any rank can reach from it, until that changes nothing.
  for (std::vector<int> before;;) {
    std::vector<int> lowest(graph.nodes);
    std::vector<int> first_of_set(graph.nodes, -1);
    for (int node = 0; node < graph.nodes; ++node) {
      int& first = first_of_set[sets.find_set(node)];
      lowest[node] = first = first < 0 ? node : first;
    }
    team.minimum(lowest);
    if (team.size() == 1 || lowest == before) return Labelling::of(std::move(lowest));
    for (int node = 0; node < graph.nodes; ++node) sets.union_set(node, lowest[node]);
    before = std::move(lowest);
  }
}

Labelling merged(const Labelling& groups, const Points& points, int wanted) {
  RowMajor centres = RowMajor::Zero(groups.count, points.coordinates().cols());
  Vector sizes = Vector::Zero(groups.count);
  for (Index i = 0; i < points.size(); ++i) {
    centres.row(groups.labels[i]) += points.coordinates().row(i);
    ++sizes(groups.labels[i]);
  }
  centres.array().colwise() /= sizes.array();
  const double scale = std::max(points.norms().mean(), std::numeric_limits<double>::min());

  // In single precision, so that costs that are equal but for rounding tie.
  const auto cost = [&](int a, int b) {
    return static_cast<float>((centres.row(a) - centres.row(b)).squaredNorm() / scale / (1 / sizes(a) + 1 / sizes(b)));
  };
  std::vector<int> left = indices_in({0, groups.count});
  std::vector<Edge> cheapest(groups.count);
  const auto find_partner = [&](int group) {
    cheapest[group] = {group, group, std::numeric_limits<double>::infinity()};
    for (const int other : left) {
      if (other != group && cost(group, other) < cheapest[group].weight)
        cheapest[group] = {group, other, cost(group, other)};
    }
  };
  if (groups.count > wanted) std::ranges::for_each(left, find_partner);
  WeightedGraph tree{groups.count, {}};
  while (std::ssize(left) > wanted) {
    stop::check();
    const Edge join = tree.edges.emplace_back(
        cheapest[std::ranges::min(left, {}, [&](int group) { return cheapest[group].weight; })]);
    centres.row(join.from) +=
        sizes(join.to) / (sizes(join.from) + sizes(join.to)) * (centres.row(join.to) - centres.row(join.from));
    sizes(join.from) += sizes(join.to);
    std::erase(left, join.to);
    // A joined group is never cheaper for a third than both its parts were, so other partners stand.
    for (const int group : left) {
      if (cheapest[group].to == join.from || cheapest[group].to == join.to) find_partner(group);
    }
  }

  parallel::Team alone;
  const Labelling joined = components(alone, tree);
  Labelling result{groups.labels, joined.count};
  for (int& label : result.labels) label = joined.labels[label];
  return result;
}

Matrix dense_laplacian(const WeightedGraph& graph) {
  Matrix laplacian = Matrix::Zero(graph.nodes, graph.nodes);
  for (const auto [from, to, weight] : graph.edges) {
    laplacian(from, to) -= weight;
    laplacian(to, from) -= weight;
    laplacian(from, from) += weight;
    laplacian(to, to) += weight;
  }
  return laplacian;
}

}  // namespace graphveil::cluster
