#include <algorithm>
#include <numbers>

#include "graphveil/cluster/clr.hpp"
#include "graphveil/core/metrics.hpp"
#include "support.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;
using std::numbers::pi;

void expect_spectrum(const WeightedGraph& graph, std::vector<double> expected, int count) {
  parallel::Team team(MPI_COMM_WORLD);
  std::ranges::sort(expected);
  const Spectrum found = lowest_spectrum(team, graph, count);
  for (int i = 0; i < count; ++i)
    EXPECT_NEAR(found.values(i), expected[i], 1e-8) << i;  // the solver's tolerance is 1e-9
  EXPECT_LT((dense_laplacian(graph) * found.vectors - found.vectors * found.values.asDiagonal()).norm(), 1e-7);
  EXPECT_LT((found.vectors.transpose() * found.vectors - Matrix::Identity(count, count)).norm(), 1e-7);
}

TEST(ParallelLaplacian, DisjointPathsHaveEachEigenvalueThreeTimes) {
  WeightedGraph graph{300, {}};
  std::vector<double> expected;
  for (int node = 0; node < 300; ++node) {
    if (node % 100 > 0) graph.edges.push_back({node - 1, node, 1});
    expected.push_back(2 - 2 * std::cos(pi * (node % 100) / 100));
  }
  expect_spectrum(graph, expected, 9);
  expect_spectrum(graph, expected, 2);
}

TEST(ParallelLaplacian, CyclesHaveEachEigenvalueTwice) {
  for (const int nodes : {12, 150}) {
    WeightedGraph graph{nodes, {}};
    std::vector<double> expected;
    for (int node = 0; node < nodes; ++node) {
      graph.edges.push_back({node, (node + 1) % nodes, 1});
      expected.push_back(2 - 2 * std::cos(2 * pi * node / nodes));
    }
    expect_spectrum(graph, expected, 5);
  }
}

TEST(Clr, ProjectsOnTheSimplex) {
  std::vector<double> values = {0.9, 0.5, -1};
  project_on_simplex(values);
  EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-15), {0.7, 0.3, 0.0}));
}

TEST(Clr, TheAdaptiveGraphHasTheWeightsOfEq20) {
  // From 0, the squared distances are 1, 4 and 16: weights 15/27 and 12/27, halved by symmetrising.
  parallel::Team team;
  const WeightedGraph graph = adaptive_graph(nearest_neighbours(team, Points(Matrix{{0.}, {1.}, {2.}, {4.}}), 3));
  EXPECT_NEAR(graph.edges[0].weight, 15.0 / 54, 1e-7);
  EXPECT_NEAR(graph.edges[1].weight, 12.0 / 54, 1e-7);
}

TEST(ParallelClr, NeighboursMatchASearchOfAllPairs) {
  parallel::Team team(MPI_COMM_WORLD);
  Random random(0, "test");
  const Matrix rows = gaussian(301, 7, random).array() + 1e3;
  const Neighbours found = nearest_neighbours(team, Points(rows), 4);
  for (int i = 0; i < rows.rows(); ++i) {
    std::vector<int> order = random.permutation(rows.rows());
    std::ranges::sort(order, {}, [&](int j) { return (rows.row(i) - rows.row(j)).norm(); });
    EXPECT_THAT(std::span(found.indices).subspan(size_t{4} * i, 4), testing::ElementsAreArray(&order[1], 4));
  }
}

TEST(ParallelClr, CutsTouchingBlobsAndMergesDistantOnes) {
  parallel::Team team(MPI_COMM_WORLD);
  const auto agreement = [&](const std::vector<double>& centres, const std::vector<int>& groups, int clusters,
                             bool touching) {
    Random random(0, "test");
    Matrix rows = gaussian(240, 2, random);
    std::vector<int> truth;
    for (size_t i = 0; i < 240; ++i) {
      rows(static_cast<Index>(i), 0) += centres[i % centres.size()];
      truth.push_back(groups[i % centres.size()]);
    }
    const Points points(rows);
    const Neighbours neighbours = nearest_neighbours(team, points, 11);
    EXPECT_EQ(components(adaptive_graph(neighbours)).count < clusters, touching);
    const Labelling found = clr(team, points, neighbours, clusters);
    EXPECT_EQ(found.count, clusters);
    return adjusted_rand_index(truth, found.labels);
  };
  EXPECT_GT(agreement({0, 5, 10}, {0, 1, 2}, 3, true), 0.9);  // about 1% of the points lie nearer another centre
  EXPECT_EQ(agreement({0, 50, 1000, 1050}, {0, 0, 1, 1}, 2, false), 1);
}

}  // namespace
}  // namespace graphveil::cluster
