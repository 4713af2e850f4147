#include "graphveil/graph/graph.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "graphveil/core/random.hpp"

namespace graphveil {

bool Graph::has_edge(Pair pair) const { return std::ranges::binary_search(around(pair.low), pair.high); }

std::vector<Pair> Graph::edge_list() const {
  std::vector<Pair> list;
  list.reserve(edges());
  for (int node = 0; node < nodes(); ++node) {
    for (const int other : around(node)) {
      if (node < other) list.push_back({node, other});
    }
  }
  return list;
}

void Graph::connect(int nodes, std::vector<Pair> edges) {
  std::erase_if(edges, [](Pair pair) { return pair.low == pair.high; });
  offsets.assign(nodes + 1, 0);
  for (const Pair pair : edges) {
    ++offsets[pair.low + 1];
    ++offsets[pair.high + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  // Two bucket passes sort in linear time: the second fills each row in the order of its neighbours.
  std::vector<int> unsorted(2 * edges.size());
  std::vector<int> next = offsets;
  for (const Pair pair : edges) {
    unsorted[next[pair.low]++] = pair.high;
    unsorted[next[pair.high]++] = pair.low;
  }
  std::vector<int> sorted(unsorted.size());
  next = offsets;
  for (int node = 0; node < nodes; ++node) {
    for (int entry = offsets[node]; entry < offsets[node + 1]; ++entry) sorted[next[unsorted[entry]]++] = node;
  }

  auto end = unsorted.begin();
  for (int node = 0; node < nodes; ++node) {
    const int start = static_cast<int>(end - unsorted.begin());
    end = std::unique_copy(sorted.begin() + offsets[node], sorted.begin() + offsets[node + 1], end);
    offsets[node] = start;
  }
  neighbours = std::vector<int>(unsorted.begin(), end);
  offsets[nodes] = static_cast<int>(neighbours.size());
}

std::vector<uint64_t> refined_colours(const Graph& graph, const std::vector<uint64_t>& colours) {
  std::vector<uint64_t> next(colours.size());
  for (int node = 0; node < graph.nodes(); ++node) {
    uint64_t sum = scramble(colours[node]);
    for (const int other : graph.around(node)) sum += colours[other];
    next[node] = scramble(sum);
  }
  return next;
}

int64_t GraphSet::nodes() const {
  return std::transform_reduce(graphs.begin(), graphs.end(), int64_t{0}, std::plus(),
                               [](const Graph& graph) { return int64_t{graph.nodes()}; });
}

int64_t GraphSet::edges() const {
  return std::transform_reduce(graphs.begin(), graphs.end(), int64_t{0}, std::plus(),
                               [](const Graph& graph) { return int64_t{graph.edges()}; });
}

std::vector<int> labels_of(const GraphViews& graphs) {
  std::vector<int> labels(graphs.size());
  std::ranges::transform(graphs, labels.begin(), &Graph::label);
  return labels;
}

GraphViews GraphSet::views() const {
  GraphViews result;
  for (const Graph& graph : graphs) result.push_back(&graph);
  return result;
}

GraphViews GraphSet::views(std::span<const int> indices) const {
  GraphViews result;
  for (const int index : indices) result.push_back(&graphs[index]);
  return result;
}

GraphSet GraphSet::with(const GraphViews& members) const {
  GraphSet result{{}, class_values, tag_columns, attribute_columns};
  for (const Graph* graph : members) result.graphs.push_back(*graph);
  return result;
}

void unify_classes(GraphSet& first, GraphSet& second) {
  std::vector<int> all;
  std::ranges::set_union(first.class_values, second.class_values, std::back_inserter(all));
  for (GraphSet* set : {&first, &second}) {
    for (Graph& graph : set->graphs) {
      graph.label = static_cast<int>(std::ranges::lower_bound(all, set->class_values[graph.label]) - all.begin());
    }
    set->class_values = all;
  }
}

}  // namespace graphveil
