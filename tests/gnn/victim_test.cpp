#include "graphveil/gnn/victim.hpp"

#include "graphveil/gnn/learner.hpp"
#include "support.hpp"

namespace graphveil::gnn {
namespace {

/// The class is the label of the first three nodes.
std::vector<Graph> marked_graphs(int count, int64_t seed) {
  Random random(seed, "test");
  std::vector<Graph> graphs;
  for (int i = 0; i < count; ++i) {
    Graph& graph = graphs.emplace_back(random_graph(random, 10, 0.3, 3));
    std::fill_n(graph.tags.begin(), 3, 10 + graph.label);
  }
  return graphs;
}

class Victim : public testing::Test {
 protected:
  Record run(const Record& given) {
    return train_victim({views_of(train), views_of(validation), views_of(test), 2},
                        settings_for(victim_parameters(), given));
  }

  std::vector<Graph> train = marked_graphs(70, 0), validation = marked_graphs(10, 1), test = marked_graphs(20, 2);
};

TEST_F(Victim, EveryModelLearnsAPlainSignal) {
  for (const std::string& model : Models::names())
    EXPECT_EQ(run({{"model", model}, {"epochs", 60}}).real("balanced_accuracy"), 1) << model;
}

TEST_F(Victim, FixedEpochsAreRunExactly) {
  const Record result = run({{"epochs", 70}, {"batch", 16}});
  EXPECT_EQ(result.integer("epochs_run"), 70);
  EXPECT_EQ(result.integer("steps"), 70 * 5);
}

TEST_F(Victim, StopsAfterFiftyFlatEpochsAndKeepsTheBestWeights) {
  for (Graph& graph : validation) graph.label = 1 - graph.label;  // so that learning only raises their loss
  const Record result = run({{"learning_rate", 0.01}});
  EXPECT_GE(result.integer("epochs_run"), 51);
  EXPECT_LE(result.integer("epochs_run"), 55);
  test = validation;
  const Record first_epochs = run({{"learning_rate", 0.01}, {"epochs", result.integer("epochs_run") - 50}});
  EXPECT_EQ(first_epochs.real("validation_loss"), result.real("validation_loss"));
  EXPECT_EQ(first_epochs.real("accuracy"), run({{"learning_rate", 0.01}}).real("accuracy"));
}

TEST_F(Victim, TestGraphsDoNotTouchTraining) {
  const double loss = run({{"epochs", 5}, {"model", "gin"}}).real("validation_loss");
  for (Graph& graph : test) graph.tags[0] = 99;
  EXPECT_EQ(run({{"epochs", 5}, {"model", "gin"}}).real("validation_loss"), loss);
  EXPECT_NE(run({{"epochs", 5}, {"model", "gin"}, {"seed", 1}}).real("validation_loss"), loss);
}

TEST_F(Victim, DivergenceIsAnError) { EXPECT_THROW(run({{"learning_rate", 1e30}, {"epochs", 5}}), Diverged); }

}  // namespace
}  // namespace graphveil::gnn
