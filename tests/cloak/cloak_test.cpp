#include "graphveil/cloak/cloak.hpp"

#include <algorithm>

#include "graphveil/cloak/gradient.hpp"
#include "graphveil/graph/compare.hpp"
#include "graphveil/graph/motifs.hpp"
#include "support.hpp"

namespace graphveil::cloak {
namespace {

std::vector<Graph> cloaked(const std::string& method, const std::vector<Graph>& graphs, Record given = {}) {
  const Cloak& cloak = Cloaks::get(method);
  const Parameters parameters = cloak.parameters() + Parameters{seed_parameter()};
  if (find_parameter(parameters, "craft_steps") != nullptr && given.find("craft_steps") == nullptr)
    given.set("craft_steps", 10);
  if (method == "veil") given.set("veil_trials", 2);
  const std::vector<Edits> edits = cloak.craft({views_of(graphs), 2, settings_for(parameters, given)});
  std::vector<Graph> result;
  result.reserve(graphs.size());
  for (size_t i = 0; i < graphs.size(); ++i) result.push_back(edited(graphs[i], edits.at(i)));
  return result;
}

std::vector<Graph> mixed_graphs() {
  Random random(0, "test");
  std::vector<Graph> graphs;
  for (int nodes = 1; nodes <= 30; ++nodes) graphs.push_back(random_graph(random, nodes, nodes % 5 == 0 ? 1 : 0.3, 4));
  return graphs;
}

// The fused back end merges the like nodes of a dense graph, and the plain one does not.
TEST(Cloaks, MergedNodesDescendAsEachDoesAlone) {
  Random random(0, "test");
  const std::vector<Graph> graphs = {random_graph(random, 12, 1, 3)};
  const Descent descent(views_of(graphs), settings_for(descent_parameters()), Aim::lower_loss);
  gnn::Learner fused({{}, Encoding::fit(views_of(graphs)), 2, "fused", 0});
  gnn::Learner plain({{}, Encoding::fit(views_of(graphs)), 2, "aten", 0});
  const Descent::Result merged = descent(fused, graphs[0]);
  const Descent::Result alone = descent(plain, graphs[0]);
  ASSERT_EQ(merged.sample.rows(), 3);
  for (size_t i = 0; i < alone.sample.features.size(); ++i) {
    const size_t row = merged.sample.row_of_node[i / 3];
    EXPECT_FLOAT_EQ(merged.sample.features[row * 3 + i % 3], alone.sample.features[i]);
    EXPECT_NEAR(merged.first_gradient[row * 3 + i % 3] / merged.sample.members[row] / alone.first_gradient[i], 1, 1e-3);
  }
}

TEST(Cloaks, KeepWithinTheBudgetAndRepeatWithTheSeed) {
  const std::vector<Graph> graphs = mixed_graphs();
  for (const char* method : {"random", "emaxs", "emins", "eminf", "subinj-budget"}) {
    for (const double beta : {0.02, 0.05, 0.3}) {
      SCOPED_TRACE(formatted("{} {}", method, beta));
      const std::vector<Graph> result = cloaked(method, graphs, {{"budget", beta}});
      for (size_t i = 0; i < graphs.size(); ++i) {
        EXPECT_LE(count_edits(graphs[i], result[i]), (Budget{beta, 2 * beta}.of(graphs[i])));
        EXPECT_EQ(result[i].label, graphs[i].label);
        EXPECT_THAT(result[i].tags, testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(4))));
      }
      EXPECT_NE(result, graphs);
      EXPECT_EQ(result, cloaked(method, graphs, {{"budget", beta}}));
      EXPECT_NE(result, cloaked(method, graphs, {{"budget", beta}, {"seed", 1}}));
    }
  }
}

TEST(Cloaks, NoneButSubinjPassesItsBudgetOnAnyKindOfNodeFeatures) {
  for (int trial = 0; trial < 12; ++trial) {
    Random random(trial, "test");
    const int columns = trial % 3;
    std::vector<Graph> graphs(12);
    for (Graph& graph : graphs) {
      graph = random_graph(random, 1 + random.below(25), random.uniform(), 0);
      for (int cell = 0; cell < columns * graph.nodes(); ++cell)
        graph.tags.push_back(10 * (cell % columns) + random.below(3));
    }
    const Budget budget{0.2 * random.uniform(), 0.5 * random.uniform(), trial % 2};
    for (const std::string& method : Cloaks::names()) {
      if (method == "subinj" || (columns == 0 && Cloaks::get(method).needs_node_features)) continue;
      SCOPED_TRACE(formatted("{} {}", method, trial));
      const auto result = cloaked(
          method, graphs, {{"budget", budget.beta}, {"edge_share", budget.edge_share}, {"min_edits", budget.least}});
      for (size_t i = 0; i < graphs.size(); ++i) {
        ASSERT_EQ(result[i].tags.size(), graphs[i].tags.size());
        EXPECT_LE(count_edits(graphs[i], result[i]), budget.of(graphs[i]));
        for (int cell = 0; const int tag : result[i].tags) EXPECT_EQ(tag / 10, cell++ % columns);
      }
    }
  }
}

TEST(Cloaks, EminfMovesAttributesWithinItsRadiusAndLowersTheLoss) {
  Random random(0, "test");
  std::vector<Graph> graphs(30);
  for (Graph& graph : graphs) {
    graph = random_graph(random, 4, 0.5, 0);
    for (int i = 0; i < 8; ++i)
      graph.attributes.push_back(static_cast<float>((i % 2 == 0 ? 1 : 0.01) * random.normal()));
  }
  const auto result = cloaked("eminf", graphs, {{"craft_steps", 0}, {"pgd_steps", 20}, {"attribute_radius", 0.2}});
  EXPECT_NEAR(compare_graphs(views_of(graphs), views_of(result), {}).real("largest_shift"), 0.2, 1e-5);
  gnn::Learner source(
      {{}, Encoding::fit(views_of(graphs)), 2, "fused", static_cast<int64_t>(Random(0, "source").bits())});
  EXPECT_LT(source.loss(source.prepare(views_of(result))), source.loss(source.prepare(views_of(graphs))));
}

TEST(Cloaks, RandomSpendsItAllAndEminfTouchesNoEdge) {
  const std::vector<Graph> graphs = mixed_graphs();
  const std::vector<Graph> flipped = cloaked("random", graphs);
  const std::vector<Graph> relabelled = cloaked("eminf", graphs);
  for (size_t i = 0; i < graphs.size(); ++i) {
    EXPECT_EQ(count_edits(graphs[i], flipped[i]), Budget{}.of(graphs[i]));
    EXPECT_EQ(relabelled[i].edge_list(), graphs[i].edge_list());
  }
}

TEST(Cloaks, MoveTheSourceModelsLossTheWayTheirNamesSay) {
  const std::vector<Graph> graphs = motif_graphs(40).graphs;
  for (const char* model : {"gcn", "gat", "gin", "sage"}) {
    // Without training steps, the source model is the one that its seed starts.
    const auto seed = static_cast<int64_t>(Random(0, "source").bits());
    gnn::Learner source({{model}, Encoding::fit(views_of(graphs)), 2, "fused", seed});
    const auto loss = [&](const char* method) {
      return source.loss(source.prepare(views_of(cloaked(method, graphs, {{"source", model}, {"craft_steps", 0}}))));
    };
    const double clean = source.loss(source.prepare(views_of(graphs)));
    EXPECT_LT(loss("emins"), clean) << model;
    EXPECT_LT(loss("eminf"), clean) << model;
    EXPECT_GT(loss("emaxs"), clean) << model;
  }
}

TEST(Cloaks, SubinjPlantsOneTriggerForEachClass) {
  // In graphs of the trigger's size nothing else is left, so degrees and labels must agree within a class.
  Random random(0, "test");
  std::vector<Graph> graphs(20);
  for (Graph& graph : graphs) graph = random_graph(random, 5, 0.5, 6);
  std::array<std::set<std::multiset<std::pair<int, int>>>, 2> shapes;
  for (const Graph& graph : cloaked("subinj", graphs)) {
    std::multiset<std::pair<int, int>> shape;
    for (int node = 0; node < 5; ++node) shape.emplace(graph.tags[node], graph.degree(node));
    shapes.at(graph.label).insert(shape);
  }
  EXPECT_EQ(shapes[0].size(), 1);
  EXPECT_EQ(shapes[1].size(), 1);
  EXPECT_NE(shapes[0], shapes[1]);
}

TEST(Cloaks, ALowerPoisonRateTakesASubset) {
  EXPECT_EQ(poisoned(50, 0.2, 3).size(), 10);
  EXPECT_EQ(poisoned(50, 1, 3).size(), 50);
  EXPECT_TRUE(std::ranges::includes(poisoned(50, 0.6, 3), poisoned(50, 0.2, 3)));
}

TEST(Cloaks, BestKeepsTheHighestPositiveGains) {
  Best<int> best(3);
  for (const int gain : Random(0, "test").permutation(200)) best.offer(static_cast<float>(gain), gain);
  EXPECT_THAT(std::move(best).items(), ElementsAre(199, 198, 197));
  Best<int> few(3);
  for (const int gain : {-1, 0, 2}) few.offer(static_cast<float>(gain), gain);
  EXPECT_THAT(std::move(few).items(), ElementsAre(2));
}

}  // namespace
}  // namespace graphveil::cloak
