#include "graphveil/graph/compare.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/graph/features.hpp"

namespace graphveil {

Record compare_graphs(const GraphViews& original, const GraphViews& changed, const Budget& budget) {
  int64_t edits = 0, added = 0, removed = 0, over = 0, unedited = 0, widest_degree = 0;
  double allowed = 0, nodes = 0, edges = 0, density = 0, density_after = 0, degree_change = 0, shift = 0;
  const std::vector<AttributeRange> ranges = attribute_ranges(original);
  for (size_t index = 0; index < original.size(); ++index) {
    const Graph& before = *original[index];
    const Graph& after = *changed[index];
    const int spent = count_edits(before, after);
    edits += spent;
    allowed += budget.of(before);
    over += spent > budget.of(before) ? 1 : 0;
    unedited += spent == 0 && before.attributes == after.attributes ? 1 : 0;
    for (const Pair pair : flips_between(before, after)) ++(after.has_edge(pair) ? added : removed);
    nodes += before.nodes();
    edges += before.edges();
    density += before.edges() / std::pow(before.nodes(), 2);
    density_after += after.edges() / std::pow(before.nodes(), 2);
    for (int node = 0; node < before.nodes(); ++node) {
      const int change = std::abs(after.degree(node) - before.degree(node));
      degree_change += change;
      widest_degree = std::max<int64_t>(widest_degree, change);
    }
    for (size_t i = 0; i < before.attributes.size(); ++i) {
      if (const double deviation = ranges[i % ranges.size()].deviation; deviation > 0)
        shift = std::max(shift, std::abs(after.attributes[i] - before.attributes[i]) / deviation);
    }
  }
  const auto over_all = [](auto sum, double whole) { return whole > 0 ? static_cast<double>(sum) / whole : 0.0; };
  const auto graphs = static_cast<double>(original.size());
  return {{"edits", edits},
          {"mean_edits", over_all(edits, graphs)},
          {"mean_budget", over_all(allowed, graphs)},
          {"over_budget", over_all(over, graphs)},
          {"unedited", over_all(unedited, graphs)},
          {"edges_added", added},
          {"edges_removed", removed},
          {"labels_changed", edits - added - removed},
          {"largest_shift", shift},
          {"mean_edges", over_all(edges, graphs)},
          {"edge_change", over_all(added - removed, edges)},
          {"mean_density", over_all(density, graphs)},
          {"density_change", over_all(density_after - density, density)},
          {"mean_degree_change", over_all(degree_change, nodes)},
          {"largest_degree_change", widest_degree}};
}

}  // namespace graphveil
