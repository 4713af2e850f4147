#include "graphveil/graph/compare.hpp"

#include "support.hpp"

namespace graphveil {
namespace {

TEST(Compare, HasItsWorkedValues) {
  const std::vector<Graph> before = {graph_of(4, {{0, 1}, {1, 2}}, {5, 5, 5, 5}), graph_of(2, {{0, 1}}, {5, 5})};
  const std::vector<Graph> after = {graph_of(4, {{0, 1}, {0, 2}, {0, 3}}, {5, 6, 5, 5}), before[1]};
  const Record figures = compare_graphs(views_of(before), views_of(after), {1, 1});
  const Record expected = {{"edits", 4},
                           {"mean_budget", 1.5},
                           {"over_budget", 0.5},
                           {"unedited", 0.5},
                           {"edges_added", 2},
                           {"edges_removed", 1},
                           {"labels_changed", 1},
                           {"edge_change", 1.0 / 3},
                           {"mean_density", 3.0 / 16},
                           {"density_change", 1.0 / 6},
                           {"mean_degree_change", 4.0 / 6},
                           {"largest_degree_change", 2}};
  for (const auto& [name, value] : expected) EXPECT_EQ(figures.at(name), value) << name;
}

Graph renumbered(const Graph& graph, const std::vector<int>& order) {
  std::vector<Pair> edges = graph.edge_list();
  for (Pair& pair : edges) pair = Pair::of(order[pair.low], order[pair.high]);
  std::vector<int> tags = graph.tags;
  for (int node = 0; node < graph.nodes(); ++node) tags[order[node]] = graph.tags[node];
  return graph_of(graph.nodes(), edges, tags);
}

TEST(Compare, AlignmentFindsTheFewestEditsOfAllOrders) {
  Random random(0, "test");
  for (int trial = 0; trial < 40; ++trial) {
    const Graph first = random_graph(random, 6, 0.4, 2);
    const Graph second = random_graph(random, 6, 0.4, 2);
    std::vector<int> order = {0, 1, 2, 3, 4, 5};
    int fewest = count_edits(first, second);
    while (std::ranges::next_permutation(order).found)
      fewest = std::min(fewest, count_edits(first, renumbered(second, order)));
    EXPECT_EQ(count_edits(first, aligned_to(first, second).value_or(second)), fewest);
  }
}

TEST(Edits, ReadBackWithOrWithoutAttributes) {
  std::vector<Edits> all = {{{{0, 1}}, {{2, 7}}}, {}};
  EXPECT_EQ(decode_edits(encode_edits(all)), all);
  for (Edits& edits : all) edits.attributes = {1.5, 2};
  EXPECT_EQ(decode_edits(encode_edits(all)), all);
}

}  // namespace
}  // namespace graphveil
