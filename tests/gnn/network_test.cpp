#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "graphveil/gnn/learner.hpp"
#include "support.hpp"

namespace graphveil::gnn {
namespace {

/// Single precision, over a few layers: relative to the largest entry.
template <class Number>
void expect_close(const std::vector<float>& found, const std::vector<Number>& expected, double tolerance = 2e-4) {
  ASSERT_EQ(found.size(), expected.size());
  double largest = 0;
  double worst = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    ASSERT_TRUE(std::isfinite(found[i]));
    largest = std::max<double>(largest, std::abs(expected[i]));
    worst = std::max<double>(worst, std::abs(found[i] - expected[i]));
  }
  EXPECT_GT(largest, 0);
  EXPECT_LE(worst, tolerance * largest);
}

/// The formula of make_pyg_outputs.py.
std::vector<float> fixed_weights(const Program& program) {
  std::vector<float> weights(program.weight_count);
  int k = 0;
  for (const Block& block : program.blocks()) {
    for (int r = 0; r < block.rows; ++r) {
      for (int c = 0; c < block.columns; ++c) {
        weights[block.offset + r * padded(block.columns) + c] =
            static_cast<float>(0.4 * std::sin(1 + 3 * k + 1.7 * r + 0.9 * c + 0.3 * r * c));
      }
    }
    ++k;
  }
  return weights;
}

std::vector<float> without_diagonal(std::vector<float> pairs, size_t nodes) {
  for (size_t node = 0; node < nodes; ++node) pairs[node * nodes + node] = 0;
  return pairs;
}

TEST(Network, GivesPyTorchGeometricsOutputs) {
  const std::vector<Graph> graphs = {graph_of(6, {{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4}}, {0, 1, 2, 0, 1, 1}),
                                     graph_of(5, {{0, 1}, {0, 2}, {0, 3}, {0, 4}}, {2, 0, 0, 0, 1}),
                                     graph_of(1, {}, {1})};
  std::ifstream file(TESTS_FOLDER "/gnn/pyg_outputs.txt");
  int cases = 0;
  for (std::string model, readout; file >> model >> readout; ++cases) {
    std::vector<double> expected(9);
    for (double& logit : expected) file >> logit;
    const Architecture architecture{model, 20, 3, readout == "mean"};
    for (const char* backend : {"fused", "aten"}) {
      SCOPED_TRACE(formatted("{} {} {}", model, readout, backend));
      Learner learner({architecture, Encoding::fit(views_of(graphs)), 3, backend, 0});
      learner.backend().set_weights(fixed_weights(build_program(architecture, 3, 3)));
      expect_close(learner.backend().logits(addresses(learner.prepare(views_of(graphs)))), expected, 2e-5);
    }
  }
  EXPECT_EQ(cases, 8);
}

// In a triangle all weights are 1/3. Of 1, 2 and 10 the median is 2, and the distances from it are 1, 0 and 8.
TEST(Network, TheSoftMedianHasItsWorkedValue) {
  Graph graph = graph_of(3, {{0, 1}, {0, 2}, {1, 2}});
  graph.attributes = {1, 2, 10};
  const Program program = build_program({"soft-median", 1, 1}, 1, 1);
  std::vector<float> weights(program.weight_count);
  for (const Operation& operation : program.operations) {
    if (operation.kind == Kind::linear) weights[operation.weight.offset] = 1;
  }
  const Sample sample = make_sample(graph, Encoding::fit({&graph}), program, false);
  for (const char* name : {"fused", "aten"}) {
    const auto backend = Backends::get(name).make(program);
    backend->set_weights(weights);
    EXPECT_NEAR(backend->logits(std::array{&sample})[0],
                (std::exp(-1) + 2 + 10 * std::exp(-8)) / (std::exp(-1) + 1 + std::exp(-8)), 1e-5);
  }
}

class EachModel : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  /// Sparse, dense, edgeless and highly symmetric graphs, with labels or with attributes.
  static std::vector<Graph> awkward_graphs(Random& random, bool attributes) {
    std::vector<Graph> graphs;
    for (const auto& [nodes, density] :
         {std::pair{17, 0.2}, {1, 0.0}, {5, 0.0}, {9, 1.0}, {300, 0.01}, {40, 0.7}, {2, 1.0}}) {
      Graph& graph = graphs.emplace_back(random_graph(random, nodes, density, attributes ? 0 : 3, 3));
      for (int i = 0; attributes && i < 5 * nodes; ++i) graph.attributes.push_back(static_cast<float>(random.normal()));
    }
    return graphs;
  }

  static void compare_backends(int width, int depth, bool attributes) {
    SCOPED_TRACE(formatted("width {} depth {} attributes {}", width, depth, attributes));
    Random random(width, "test");
    const std::vector<Graph> graphs = awkward_graphs(random, attributes);
    Design design{{GetParam(), width, depth, depth != 2}, Encoding::fit(views_of(graphs)), 3, "fused", width};
    Learner fused(design);
    design.backend = "aten";
    Learner plain(design);
    const auto fused_samples = fused.prepare(views_of(graphs));
    const auto plain_samples = plain.prepare(views_of(graphs));
    fused.step(addresses(fused_samples), 0.01);
    plain.step(addresses(plain_samples), 0.01);
    expect_close(fused.backend().gradient(), plain.backend().gradient());

    fused.backend().set_weights(plain.backend().weights());
    expect_close(fused.backend().logits(addresses(fused_samples)), plain.backend().logits(addresses(plain_samples)));
    const Sample sample = plain.prepare_by_node(graphs[0]);
    const Wanted wanted{Models::get(GetParam()).has_pair_gradients, true};
    const Sensitivity found = fused.backend().sensitivity(sample, wanted);
    const Sensitivity expected = plain.backend().sensitivity(sample, wanted);
    if (wanted.pairs)
      expect_close(without_diagonal(found.pairs, sample.nodes), without_diagonal(expected.pairs, sample.nodes));
    // Nodes of equal labels tie for a median, where the loss has no derivative in their features.
    if (wanted.pairs || attributes) expect_close(found.features, expected.features);
  }
};

INSTANTIATE_TEST_SUITE_P(Network, EachModel, testing::Values("gcn", "gat", "gin", "sage", "soft-median"),
                         [](const auto& test) { return test.param.substr(0, test.param.find('-')); });

TEST_P(EachModel, FusedMatchesAtenOnEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [width, depth] : {std::pair{7, 1}, {16, 2}, {32, 3}, {48, 5}, {131, 2}}) {
      compare_backends(width, depth, false);
      compare_backends(width, depth, true);
    }
  }
}

TEST_P(EachModel, ABatchThatIsCutIntoPartsHasTheSameGradient) {
  Random random(0, "test");
  std::vector<Graph> graphs(21);
  for (Graph& graph : graphs) graph = random_graph(random, 20 + random.below(200), 0.03, 4);
  std::vector<std::vector<float>> gradients, logits;
  for (const char* backend : {"fused", "aten"}) {
    Learner learner({{GetParam(), 48}, Encoding::fit(views_of(graphs)), 2, backend, 0});
    const auto samples = learner.prepare(views_of(graphs));
    logits.push_back(learner.logits(samples));
    learner.step(addresses(samples), 0.01);
    gradients.push_back(learner.backend().gradient());
  }
  expect_close(logits[0], logits[1]);
  expect_close(gradients[0], gradients[1], 2e-3);  // among so many activations, some round to the other side of a kink
}

TEST_P(EachModel, AdamTakesTheSameStepsOnBothBackends) {
  Random random(0, "test");
  const std::vector<Graph> graphs = awkward_graphs(random, false);
  std::vector<std::vector<float>> weights;
  for (const char* backend : {"fused", "aten"}) {
    Learner learner({{GetParam()}, Encoding::fit(views_of(graphs)), 3, backend, 0});
    const auto samples = learner.prepare(views_of(graphs));
    for (int step = 0; step < 4; ++step) learner.step(addresses(samples), 0.01);
    weights.push_back(learner.backend().weights());
  }
  expect_close(weights[0], weights[1], 2e-3);  // Adam divides by the gradient's size, which magnifies rounding
}

TEST_P(EachModel, GradientsMatchFiniteDifferences) {
  // No node is isolated: a mean over no neighbours has no derivative.
  const Graph graph = graph_of(6, {{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4}, {1, 5}}, {0, 1, 2, 0, 1, 2}, 1);
  const Encoding encoding = Encoding::fit({&graph});
  const Program program = build_program({GetParam(), 8, 2}, 3, 2);
  const std::vector<float> start = fixed_weights(program);
  const std::vector<float> one_hot = encoding.dense(graph);
  std::vector<double> weights(start.begin(), start.end());
  std::vector<double> features(one_hot.begin(), one_hot.end());
  std::vector<double> pairs(36);
  for (const auto [low, high] : graph.edge_list()) pairs[low * 6 + high] = pairs[high * 6 + low] = 1;

  const auto slope = [&](double& value) {
    constexpr double step = 1e-6;  // in double precision
    const double middle = std::exchange(value, value + step);
    const double above = relaxed_loss(program, weights, pairs, features, graph.label);
    value = middle - step;
    const double below = relaxed_loss(program, weights, pairs, features, graph.label);
    value = middle;
    return (above - below) / (2 * step);
  };
  std::vector<double> by_weight(weights.size());
  std::vector<double> by_pair(pairs.size());
  std::vector<double> by_feature(features.size());
  for (const Block& block : program.blocks()) {
    for (int i = 0; i < block.rows * block.columns; ++i) {
      const int place = block.offset + i / block.columns * padded(block.columns) + i % block.columns;
      by_weight[place] = slope(weights[place]);
    }
  }
  for (size_t i = 0; i < pairs.size(); ++i) by_pair[i] = i % 7 == 0 ? 0 : slope(pairs[i]);
  for (size_t i = 0; i < features.size(); ++i) by_feature[i] = slope(features[i]);
  EXPECT_NE(by_pair[0 * 6 + 4], 0) << "a pair that is no edge has a gradient";

  const Sample sample = make_sample(graph, encoding, program, false);
  for (const char* name : {"fused", "aten"}) {
    SCOPED_TRACE(name);
    const auto backend = Backends::get(name).make(program);
    backend->set_weights(start);
    backend->backward(std::array{&sample}, {});
    expect_close(backend->gradient(), by_weight);
    if (!Models::get(GetParam()).has_pair_gradients) continue;  // and equal labels tie for a median, which is a kink
    const Sensitivity found = backend->sensitivity(sample, {true, true});
    expect_close(without_diagonal(found.pairs, 6), by_pair);
    expect_close(found.features, by_feature);
  }
}

}  // namespace
}  // namespace graphveil::gnn
