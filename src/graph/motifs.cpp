#include "graphveil/graph/motifs.hpp"

#include "graphveil/core/random.hpp"

namespace graphveil {

GraphSet motif_graphs(int count) {
  constexpr int plain_tags = 6;
  GraphSet set{.graphs = std::vector<Graph>(count), .class_values = {0, 1}, .tag_columns = 1};
  for (int index = 0; index < count; ++index) {
    Random random(0, "motifs", index);
    Graph& graph = set.graphs[index];
    graph.label = index % 2;
    const int nodes = 24 + random.below(12);
    std::vector<Pair> edges;
    for (int node = 1; node < nodes; ++node) edges.push_back({random.below(node), node});
    for (int extra = 0; extra < nodes; ++extra) {
      const int end = random.below(nodes);
      edges.push_back(Pair::of(end, random.below(nodes)));
    }
    for (int node = 0; node < nodes; ++node) graph.tags.push_back(random.below(plain_tags));

    const std::vector<int> place = random.permutation(nodes);
    const int size = graph.label == 0 ? 6 : 5;
    for (int i = 0; i < size; ++i) {
      edges.push_back(Pair::of(place[i], place[(i + 1) % size]));
      if (graph.label == 1) edges.push_back(Pair::of(place[i], place[(i + 2) % size]));
      // Half of the motif's nodes carry their class's label, so the class can be learned, but not perfectly.
      if (random.uniform() < 0.5) graph.tags[place[i]] = graph.label;
    }
    graph.connect(nodes, std::move(edges));
  }
  return set;
}

}  // namespace graphveil
