#include "graphveil/defence/defence.hpp"

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/linear.hpp"
#include "graphveil/graph/compare.hpp"
#include "support.hpp"

namespace graphveil::defence {
namespace {

/// Class 1 is denser, and with labels has more of label 1. Labels 2 to 5 are rare.
std::vector<Graph> learnable(int count, bool labelled, int seed) {
  Random random(seed, "test");
  std::vector<Graph> graphs(count);
  for (int index = 0; Graph& graph : graphs) {
    graph = random_graph(random, 20, labelled || index % 2 == 0 ? 0.3 : 0.42, 0);
    graph.label = index++ % 2;
    for (int node = 0; labelled && node < 20; ++node)
      graph.tags.push_back(random.below(100) == 0 ? 2 + random.below(4)
                                                  : static_cast<int>(random.uniform() < 0.3 + 0.4 * graph.label));
  }
  return graphs;
}

double accuracy_after(const std::vector<Graph>& released, const std::vector<Graph>& original, Record given) {
  const GraphViews views = views_of(released);
  const GraphViews clean = views_of(original);
  const std::vector<Graph> test = learnable(400, !released[0].tags.empty(), 1);
  given.set("epochs", 40);
  return defence::train_victim({{views.begin() + 40, views.end()},
                                {views.begin(), views.begin() + 40},
                                views_of(test),
                                2,
                                {clean.begin(), clean.begin() + 40}},
                               settings_for(parameters(), given))
      .real("balanced_accuracy");
}

TEST(Veil, HidesWhatCleanGraphsTeachWithLabelsOrEdgesAlone) {
  for (const bool labelled : {true, false}) {
    const std::vector<Graph> graphs = learnable(240, labelled, 0);
    const Record settings = settings_for(cloak::all_parameters() + Parameters{seed_parameter()});
    std::vector<Graph> cloaked;
    for (const Edits& edits : cloak::craft("veil", {views_of(graphs), 2, settings}))
      cloaked.push_back(edited(graphs[cloaked.size()], edits));
    const Record figures = compare_graphs(views_of(graphs), views_of(cloaked), {});
    EXPECT_EQ(figures.real("over_budget"), 0);
    EXPECT_LT(std::abs(figures.real("edge_change")), 0.05);
    for (const char* model : {"gcn", "sage"}) {
      SCOPED_TRACE(formatted("{} {}", model, labelled));
      EXPECT_GT(accuracy_after(graphs, graphs, {{"model", model}}), 0.85);
      EXPECT_NEAR(accuracy_after(cloaked, graphs, {{"model", model}}), 0.5, 0.15);
    }
  }
}

TEST(Veil, SpendsItsBudgetWithinAConstraint) {
  const std::vector<Graph> graphs = learnable(20, true, 0);
  const auto late_nodes = [](size_t /*graph*/, const Edits& edits) {
    return std::ranges::all_of(edits.relabels, [](Relabel relabel) { return relabel.cell >= 10 && relabel.tag != 5; });
  };
  const Record settings = settings_for(cloak::all_parameters() + Parameters{seed_parameter()}, {{"veil_trials", 1}});
  const std::vector<Edits> all = cloak::Cloaks::get("veil").craft({views_of(graphs), 2, settings, late_nodes});
  for (size_t index = 0; index < all.size(); ++index) EXPECT_TRUE(late_nodes(index, all[index]));
  EXPECT_EQ(std::ssize(all[1].relabels), Budget{}.of(graphs[1]));
}

TEST(Defences, SeeThroughTheShortcutThatEachIsMadeFor) {
  const std::vector<Graph> graphs = learnable(240, true, 0);
  std::vector<Graph> marked = graphs;
  for (Graph& graph : marked) std::fill_n(graph.tags.begin(), 6 * graph.label, 9);
  EXPECT_LT(accuracy_after(marked, graphs, {}), 0.65);
  EXPECT_GT(accuracy_after(marked, graphs, {{"defence", "purge-labels"}, {"purge_count", 1}}), 0.75);
  EXPECT_GT(accuracy_after(marked, graphs, {{"defence", "clean-stop"}}), accuracy_after(marked, graphs, {}) + 0.1);
}

TEST(Defences, NothingIsLearnedFromShuffledLabelsOrAProjectedSignal) {
  Random random(0, "test");
  std::vector<Graph> graphs(1600);
  for (Graph& graph : graphs) {
    graph = random_graph(random, 1, 0, 0);
    for (int k = 0; k < 4; ++k)
      graph.attributes.push_back(static_cast<float>(random.normal() + (k == 2 ? 2 * graph.label : 0)));
  }
  const GraphViews views = views_of(graphs);
  const GraphViews unseen(views.begin() + 1000, views.end());
  const auto loss = [&](const char* defence) {
    return defence::train_victim({{views.begin(), views.begin() + 1000}, unseen, unseen, 2},
                                 settings_for(parameters(), {{"defence", defence}, {"epochs", 5}}))
        .real("validation_loss");
  };
  EXPECT_LT(loss("none"), 0.45);  // the best possible is 0.36, and a guess has 0.69
  EXPECT_GT(loss("project"), 0.67);
  EXPECT_GT(loss("shuffled-labels"), 0.67);
}

TEST(Defences, RemovingEdgesRemovesWhatTheyTeach) {
  std::vector<Graph> graphs;  // a path, closed to a triangle in class 1
  for (int index = 0; index < 60; ++index) {
    graphs.push_back(graph_of(3, {{0, 1}, {1, 2}}, {0, 1, 2}, index % 2));
    if (index % 2 == 1) graphs.back() = edited(graphs.back(), {.flips = {{0, 2}}});
  }
  const auto accuracy = [&](Record given) {
    given.set_all({{"model", "gin"}, {"epochs", 60}});
    return defence::train_victim({views_of(graphs), views_of(graphs), views_of(graphs), 2},
                                 settings_for(parameters(), given));
  };
  EXPECT_EQ(accuracy({}).real("accuracy"), 1);
  EXPECT_EQ(accuracy({{"defence", "wl-linear"}}).real("accuracy"), 1);
  EXPECT_EQ(accuracy({{"defence", "purge-motifs"}, {"purge_count", 5}}).real("accuracy"), 0.5);
  EXPECT_GT(accuracy({{"defence", "drop-edges"}, {"drop_rate", 1}}).real("validation_loss"), 0.5);
}

// With one feature of 0 or 1 and no penalty, the fitted odds are the observed ones: 1/3 and 3.
TEST(Linear, HasTheObservedOdds) {
  std::vector<SparseRow> rows(8);
  for (size_t i = 4; i < 8; ++i) rows[i] = {{0, 1}};
  const LinearModel model(rows, std::array{0, 0, 0, 1, 0, 1, 1, 1}, 2, 0);
  EXPECT_NEAR(model.logits(rows[0])[1] - model.logits(rows[0])[0], -std::log(3), 1e-3);
  EXPECT_NEAR(model.logits(rows[7])[1] - model.logits(rows[7])[0], std::log(3), 1e-3);
}

TEST(Linear, RefittingUndoesAMovedThreshold) {
  const std::vector<Graph> graphs = learnable(40, false, 0);
  std::vector<float> logits;
  for (const Graph& graph : graphs) logits.insert(logits.end(), {9, 0.01F * static_cast<float>(graph.label)});
  const Record scores = gnn::test_scores({{}, {}, views_of(graphs), 2}, logits);
  EXPECT_EQ(scores.real("balanced_accuracy"), 0.5);
  EXPECT_EQ(scores.real("refitted_accuracy"), 1);
}

}  // namespace
}  // namespace graphveil::defence
