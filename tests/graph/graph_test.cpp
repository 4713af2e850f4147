#include <algorithm>
#include <numeric>

#include "graphveil/graph/edits.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/graph/split.hpp"
#include "support.hpp"

namespace graphveil {
namespace {

using Labels = std::vector<int>;

Graph path_graph(int edges) {
  std::vector<Pair> pairs(edges);
  for (int i = 0; i < edges; ++i) pairs[i] = {i, i + 1};
  return graph_of(edges + 1, pairs);
}

TEST(Edits, FlipExactlyTheirPairs) {
  Random random(0, "test");
  for (int trial = 0; trial < 200; ++trial) {
    const int nodes = 1 + random.below(12);
    const Graph graph = random_graph(random, nodes, random.uniform(), 0);
    const std::vector<Pair> flips = random_graph(random, nodes, random.uniform(), 0).edge_list();
    std::vector<Pair> expected;
    std::ranges::set_symmetric_difference(graph.edge_list(), flips, std::back_inserter(expected));
    Edits edits{.flips = flips};
    random.shuffle(edits.flips);
    EXPECT_EQ(edited(graph, edits), graph_of(nodes, expected, {}, graph.label));
    EXPECT_EQ(flips_between(graph, edited(graph, edits)), flips);
  }
  EXPECT_THROW(edited(path_graph(2), {.flips = {{0, 3}}}), std::out_of_range);
}

TEST(Graph, RepeatsAreMergedAndLoopsDropped) {
  const Graph graph = graph_of(3, {{0, 1}, {0, 1}, {2, 2}, {1, 2}});
  EXPECT_THAT(graph.edge_list(), ElementsAre(Pair{0, 1}, Pair{1, 2}));
  EXPECT_THAT(graph.neighbours, ElementsAre(1, 0, 2, 1));
}

TEST(Edits, AreCountedFromTheGraphsThemselves) {
  const Graph graph = graph_of(3, {{0, 1}}, {5, 5, 6});
  const Graph changed = edited(graph, {.flips = {{1, 2}, {0, 1}}, .relabels = {{0, 6}, {1, 5}}});
  EXPECT_EQ(changed, graph_of(3, {{1, 2}}, {6, 5, 6}));
  EXPECT_EQ(count_edits(graph, changed), 3);
}

TEST(Budget, IsTheSmallerTermRoundedDown) {
  EXPECT_EQ(Budget{}.of(path_graph(9)), 0);
  EXPECT_EQ(Budget{}.of(path_graph(30)), 3);
  EXPECT_EQ((Budget{0.001, 0.1}.of(path_graph(49))), 2);
  EXPECT_EQ((Budget{1, 0.58}.of(path_graph(50))), 29);
}

TEST(Split, IsAStratifiedPartition) {
  GraphSet set{.graphs = std::vector<Graph>(200), .class_values = {0, 1}};
  for (int i = 0; i < 50; ++i) set.graphs[i].label = 1;
  std::vector<int> everything(200);
  std::iota(everything.begin(), everything.end(), 0);
  for (int seed = 0; seed < 10; ++seed) {
    const Split split = stratified_split(set, seed);
    for (const auto& [part, size] : {std::pair{split.train, 140}, {split.validation, 20}, {split.test, 40}}) {
      EXPECT_EQ(std::ssize(part), size);
      EXPECT_EQ(std::ranges::count_if(part, [](int index) { return index < 50; }), size / 4);
    }
    std::vector<int> all = split.released();
    all.insert(all.end(), split.test.begin(), split.test.end());
    EXPECT_THAT(all, testing::UnorderedElementsAreArray(everything));
    EXPECT_NE(split.test, stratified_split(set, seed + 1).test);
  }
}

TEST(Features, DegreesFollowEditsUnlessFrozen) {
  for (const auto& [choice, tokens] : {std::pair{"auto", Labels{0, 0, -1}}, {"frozen-degree", Labels{0, 1, 0}}}) {
    GraphSet set{.graphs = {path_graph(2)}, .class_values = {0}};
    choose_features(set, choice);
    const Encoding encoding = Encoding::fit(views_of(set.graphs));
    EXPECT_EQ(encoding.tokens(edited(set.graphs[0], {.flips = {{1, 2}}, .relabels = {}})), tokens);
  }
}

TEST(Features, ThoseThatAreMissingAreRefused) {
  GraphSet set{.graphs = {path_graph(2)}, .class_values = {0}};
  EXPECT_THAT(refusal([&] { choose_features(set, "attributes"); }), HasSubstr("no node attributes"));
}

}  // namespace
}  // namespace graphveil
