#include <algorithm>
#include <cmath>

#include "graphveil/core/metrics.hpp"
#include "graphveil/detect/detector.hpp"
#include "support.hpp"

namespace graphveil::detect {
namespace {

enum class Outliers : uint8_t {
  features,   ///< Noise.
  context,    ///< The features of another community.
  clique,     ///< Linked to each other.
  scattered,  ///< As many edges as any node, but to all communities.
};

struct Planted {
  std::vector<Graph> graphs;
  std::vector<int> truth;
};

/// Graphs of four communities, each with features of its own, and eight outliers.
Planted planted(Outliers outliers) {
  constexpr int nodes = 128, width = 24;
  Random random(0, "test");
  Planted result;
  for (int index = 0; index < 6; ++index) {
    const auto is_outlier = [&](int node) { return node < 8; };
    Graph graph;
    std::vector<Pair> edges;
    for (int node = 0; node < nodes; ++node) {
      result.truth.push_back(is_outlier(node) ? 1 : 0);
      for (int other = 0; other < node; ++other) {
        double chance = node % 4 == other % 4 ? 0.25 : 0.002;
        if (outliers == Outliers::clique && is_outlier(node)) chance = 1;
        if (outliers == Outliers::scattered && is_outlier(other)) chance = 0.064;
        if (random.uniform() < chance) edges.push_back({other, node});
      }
      const bool strange = outliers == Outliers::features && is_outlier(node);
      const int look = (outliers == Outliers::context && is_outlier(node) ? node + 1 : node) % 4;
      for (int k = 0; k < width; ++k)
        graph.attributes.push_back(
            static_cast<float>(strange ? random.normal() : (k % 4 == look ? 1 : 0) + 0.2 * random.normal()));
    }
    graph.connect(nodes, edges);
    result.graphs.push_back(graph);
  }
  return result;
}

class EachDetector : public testing::TestWithParam<std::string> {
 protected:
  static std::vector<double> scores(const std::vector<Graph>& graphs, int steps) {
    return Detectors::get(GetParam())
        .score_nodes(views_of(graphs), settings_for(parameters(), {{"detector_steps", steps}}));
  }
};

INSTANTIATE_TEST_SUITE_P(Detect, EachDetector, testing::ValuesIn(Detectors::names()),
                         [](const auto& test) { return test.param; });

TEST_P(EachDetector, FindsTheOutliersThatItIsMadeFor) {
  using enum Outliers;
  const std::map<std::string, std::vector<Outliers>> made_for = {{"radar", {features}},
                                                                 {"anomalous", {features}},
                                                                 {"ocgnn", {features}},
                                                                 {"cola", {context, clique}},
                                                                 {"dominant", {features, clique}},
                                                                 {"anomalydae", {features, clique}},
                                                                 {"conad", {features, clique}},
                                                                 {"one", {features, context, scattered}},
                                                                 {"done", {features, context, scattered}},
                                                                 {"adone", {features, context, scattered}}};
  for (const Outliers kind : made_for.at(GetParam())) {
    const Planted set = planted(kind);
    const double found = auroc(set.truth, scores(set.graphs, 200));
    EXPECT_GT(found, 0.8) << static_cast<int>(kind);  // chance is 0.5, give or take 0.04
  }
}

TEST_P(EachDetector, StaysFiniteOnAwkwardGraphs) {
  Random random(0, "test");
  std::vector<Graph> graphs = {graph_of(1, {}), graph_of(3, {}), random_graph(random, 6, 1, 0),
                               random_graph(random, 800, 0.002, 0)};
  const auto finite = testing::Each(testing::Truly([](double score) { return std::isfinite(score); }));
  EXPECT_THAT(scores({graphs[0]}, 5), finite);
  for (Graph& graph : graphs) graph.attributes.assign(2 * size_t{1} * graph.nodes(), 7);
  EXPECT_THAT(scores(graphs, 5), testing::AllOf(testing::SizeIs(810), finite));
  graphs[2].attributes[0] = 1e12;
  EXPECT_THAT(scores(graphs, 5), finite);
}

TEST(Detect, AurocCountsPairsAndHalvesTies) {
  EXPECT_EQ(auroc(std::array{0, 0, 1, 1}, std::array{0.1, 0.4, 0.35, 0.8}), 0.75);
  EXPECT_EQ(auroc(std::array{0, 1, 1}, std::array{2.0, 2.0, 3.0}), 0.75);
}

}  // namespace
}  // namespace graphveil::detect
