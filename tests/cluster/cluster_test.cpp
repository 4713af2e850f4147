#include <algorithm>
#include <numbers>

#include "graphveil/cluster/cluster.hpp"
#include "graphveil/cluster/laplacian.hpp"
#include "graphveil/cluster/learn.hpp"
#include "graphveil/cluster/methods.hpp"
#include "graphveil/core/metrics.hpp"
#include "support.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;
using std::numbers::pi;

void expect_spectrum(const WeightedGraph& graph, std::vector<double> expected, int count,
                     const Matrix* start = nullptr) {
  parallel::Team team(MPI_COMM_WORLD);
  std::ranges::sort(expected);
  const Spectrum found = lowest_spectrum(team, own_part(team, graph), {.count = count, .start = start});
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

TEST(ParallelLaplacian, GridsHaveSumsOfTheirPathsEigenvalues) {
  WeightedGraph graph{2 * 15 * 15, {}};  // two of them, so that most are there four times
  std::vector<double> expected;
  for (int node = 0; node < graph.nodes; ++node) {
    const int x = node % 15;
    const int y = node / 15 % 15;
    if (x > 0) graph.edges.push_back({node, node - 1, 1});
    if (y > 0) graph.edges.push_back({node, node - 15, 1});
    expected.push_back(4 - 2 * std::cos(pi * x / 15) - 2 * std::cos(pi * y / 15));
  }
  expect_spectrum(graph, expected, 12);
  graph.cells = Random(0, "test").permutation(graph.nodes);  // a hint changes no result
  expect_spectrum(graph, expected, 5);

  // A warm start from true eigenvectors that are not the lowest must not be believed.
  const Matrix vectors = symmetric_spectrum(dense_laplacian(graph)).vectors;
  const Matrix misleading = vectors(Eigen::placeholders::all, {0, 1, 2, 20, 30, 40});
  expect_spectrum(graph, expected, 6, &misleading);
}

TEST(ParallelLaplacian, ALargeGraphsRepeatsAreNotSkipped) {
  // Disjoint copies of two well-connected halves: each has one low eigenvalue, and both have the same one.
  // Circulant halves joined node to node with weight w have the eigenvalue 2 w.
  parallel::Team team(MPI_COMM_WORLD);
  constexpr int half = 8000;
  for (const double second : {0.05, 0.08}) {
    WeightedGraph graph{4 * half, {}};
    for (int node = 0; node < graph.nodes; ++node) {
      for (const int jump : {1, 7, 53, 359, 1201, 2777, 3491})
        graph.edges.push_back({node, node / half * half + (node + jump) % half, 1});
      if (node / half % 2 == 1) graph.edges.push_back({node, node - half, node < 2 * half ? 0.05 : second});
    }
    const Vector found = lowest_spectrum(team, own_part(team, graph), {.count = 4, .tolerance = 1e-6}).values;
    EXPECT_LT((found - Vector{{0, 0, 0.1, 2 * second}}).norm(), 1e-6);
  }
}

TEST(ParallelLaplacian, TheNormalisedSpectrumMatchesADenseSolve) {
  parallel::Team team(MPI_COMM_WORLD);
  Random random(0, "test");
  WeightedGraph graph{200, {}};
  for (const auto [low, high] : random_graph(random, 200, 0.05, 0).edge_list())
    graph.edges.push_back({low, high, 0.1 + random.uniform()});
  const Matrix laplacian = dense_laplacian(graph);
  const Vector scales = laplacian.diagonal().array().rsqrt();
  const Vector expected = symmetric_spectrum(scales.asDiagonal() * laplacian * scales.asDiagonal()).values.head(6);
  EXPECT_LT((lowest_spectrum(team, own_part(team, graph), {.count = 6, .normalised = true}).values - expected).norm(),
            1e-8);
}

TEST(ParallelGraph, ComponentsAreFoundAcrossRanks) {
  parallel::Team team(MPI_COMM_WORLD);
  const std::vector<int> order = Random(0, "test").permutation(90);  // three paths that zigzag between the ranks
  WeightedGraph graph{90, {}};
  std::vector<int> truth(90);
  for (int i = 0; i < 90; ++i) {
    truth[order[i]] = i / 30;
    if (i % 30 > 0) graph.edges.push_back({order[i], order[i - 1], 1});
  }
  EXPECT_EQ(components(team, own_part(team, graph)).labels, Labelling::of(truth).labels);
}

TEST(Learn, TheAdaptiveGraphHasTheWeightsOfEq20) {
  // From 0, the squared distances are 1, 4 and 16: weights 15/27 and 12/27, halved by symmetrising.
  const WeightedGraph graph = adaptive_graph(4, exact_neighbours(Points(RowMajor{{0.}, {1.}, {2.}, {4.}}), {0}, 3), 2);
  EXPECT_NEAR(graph.edges[0].weight, 15.0 / 54, 1e-7);
  EXPECT_NEAR(graph.edges[1].weight, 12.0 / 54, 1e-7);
}

TEST(Learn, SmoothWeightsMeetTheConditionsForAMinimum) {
  Random random(0, "test");
  Matrix rows = gaussian(30, 3, random);
  rows.row(0) *= 20;  // an outlier
  WeightedGraph all{30, {}};
  for (const auto [low, high] : random_graph(random, 30, 1, 0).edge_list())
    all.edges.push_back({low, high, (rows.row(low) - rows.row(high)).squaredNorm()});
  const Matrix laplacian = dense_laplacian(smooth_weights(all));
  for (const auto [i, j, distance] : all.edges) {
    const double best = std::max((1 / laplacian(i, i) + 1 / laplacian(j, j)) / 2 - distance, 0.0);
    EXPECT_NEAR(-laplacian(i, j), best, 1e-5 * (1 + distance));
  }
}

TEST(Learn, TheSmoothGraphHasAboutTheEdgesAskedFor) {
  parallel::Team team;
  Random random(0, "test");
  const Points points(gaussian(400, 8, random) * 1e5);
  const WeightedGraph graph = smooth_graph(team, 400, exact_neighbours(points, indices_in({0, 400}), 30), 10);
  EXPECT_NEAR(static_cast<double>(graph.edges.size()) / 400, 10, 3);
}

TEST(Sgl, FindsTheMaximumLikelihoodLaplacian) {
  // A Gaussian field's squared distances are its graph's effective resistances: 1 / weight along a path.
  const Points points(RowMajor{{0, 0, 0}, {1, 0, 0}, {1, 0.5, 0}, {1, 0.5, 2}});
  const Matrix found = dense_laplacian(sgl(points, {4, {{0, 1, 1}, {1, 2, 1}, {2, 3, 1}, {0, 3, 1}}}, 1, 1, 5));
  // 0.1 is added to each distance. A finite beta softens the log-determinant, and lowers each weight a little.
  for (const auto& [node, distance] : {std::pair{0, 1.1}, {1, 0.35}, {2, 4.1}})
    EXPECT_NEAR(-found(node, node + 1), 1 / distance, 0.25);
  EXPECT_NEAR(found(0, 3), 0, 0.02);
}

TEST(Neighbours, MatchASearchOfAllPairsAtAnyScale) {
  Random random(0, "test");
  for (const double scale : {1e-30, 1.0, 1e30}) {
    RowMajor rows = gaussian(1300, 7, random);
    rows.topRows(300).array() += 1e5;  // so far that single precision cannot tell these apart
    rows.row(9) = rows.row(8);
    rows *= scale;
    const Neighbours found = exact_neighbours(Points(rows), indices_in({0, 400}), 4);
    for (int i = 0; i < 400; ++i) {
      std::vector<int> order = indices_in({0, 1300});
      std::erase(order, i);
      std::ranges::partial_sort(order, order.begin() + 4, {},
                                [&](int j) { return std::pair((rows.row(i) - rows.row(j)).norm(), j); });
      ASSERT_THAT(found.of(i), testing::ElementsAreArray(order.data(), 4)) << i;
    }
  }
}

TEST(ParallelNeighbours, ApproximateOnesAreMostlyTrue) {
  parallel::Team team(MPI_COMM_WORLD);
  const Points points(gaussian({0, 24000}, 16, RandomTable(0, "test")), Vector::LinSpaced(24000, 0, 1));
  const Neighbours found = approximate_neighbours(team, points, 10);
  const double share = recall(team, points, found, {found.queries.begin(), found.queries.begin() + 600}, 10);
  EXPECT_GT(share, 0.9);
  EXPECT_LT(share, 1) << "it looks at 32 of 61 cells";
  parallel::Team alone;
  const Neighbours whole = approximate_neighbours(alone, points, 10);
  EXPECT_TRUE(std::ranges::equal(
      found.indices, std::span(whole.indices).subspan(size_t{10} * found.queries[0], found.indices.size())));
}

struct Blobs {
  explicit Blobs(const std::vector<double>& centres, int count = 240)
      : rows(gaussian({0, count}, 2, RandomTable(1, "test"))) {
    for (int i = 0; i < count; ++i) {
      labels.push_back(i % static_cast<int>(centres.size()));
      rows(i, 0) += centres[labels.back()];
    }
  }

  [[nodiscard]] Clustering cluster(const Record& given, MPI_Comm communicator = MPI_COMM_WORLD) const {
    parallel::Team team(communicator);
    const Points points(rows);
    const Options options(settings_for(parameters(), given), points.size(), 0);
    return cluster_points(team, points, options);
  }

  RowMajor rows;
  std::vector<int> labels;
};

TEST(ParallelCluster, EveryMethodCutsTouchingBlobsAsOneRankDoes) {
  const Blobs blobs({0, 5, 10});
  for (const auto& [method, graph] : {std::pair{"clr", "adaptive"},
                                      {"clr", "nearest"},
                                      {"spectral", "nearest"},
                                      {"spectral", "smooth"},
                                      {"sgl", "auto"}}) {
    SCOPED_TRACE(formatted("{} {}", method, graph));
    const Record given = {{"clusters", 3}, {"clustering", method}, {"graph", graph}, {"neighbours", 15}};
    const Clustering found = blobs.cluster(given);
    EXPECT_GT(adjusted_rand_index(blobs.labels, found.groups.labels), 0.9);  // about 1% lie nearer another centre
    EXPECT_EQ(found.groups.labels, blobs.cluster(given, MPI_COMM_SELF).groups.labels);
    parallel::Team team(MPI_COMM_WORLD);
    EXPECT_EQ(components(team, found.graph).count, method == std::string("spectral") ? 1 : 3);
  }
}

TEST(ParallelCluster, DistantBlobsAreMergedByDistance) {
  const Blobs blobs({0, 1000, 50, 1050}, 100);
  for (const char* method : {"clr", "spectral", "sgl"}) {
    const Clustering found = blobs.cluster({{"clusters", 2}, {"clustering", method}});
    for (int i = 0; i < 100; ++i) ASSERT_EQ(found.groups.labels[i], i % 2) << method;
    EXPECT_THAT(found.remarks, ElementsAre(HasSubstr("merged by distance")));
  }
}

TEST(Cluster, ThereAreExactlyAsManyAsAskedForOrAReason) {
  Blobs blobs({0}, 60);
  for (const char* method : {"clr", "spectral", "sgl"}) {
    for (const int wanted : {1, 2, 7, 30})
      EXPECT_EQ(blobs.cluster({{"clusters", wanted}, {"clustering", method}}).groups.count, wanted);
  }
  for (int i = 3; i < 60; ++i) blobs.rows.row(i) = blobs.rows.row(i % 3);
  EXPECT_EQ(blobs.cluster({{"clusters", 3}}).groups.labels, Blobs({0, 1, 2}, 60).labels);
  EXPECT_THAT(refusal([&] { return blobs.cluster({{"clusters", 4}}); }), HasSubstr("only 3 of the 60 rows apart"));
  EXPECT_THAT(refusal([&] { return Blobs({0}, 2001).cluster({{"clustering", "sgl"}}); }),
              HasSubstr("at most 2000 clients"));
}

TEST(ParallelCluster, RepeatedRowsMakeNoIslands) {
  Blobs blobs({0, 6, 12}, 1500);
  blobs.rows = (2 * blobs.rows).array().round();  // about 250 distinct rows, some 20 times over
  for (const char* method : {"clr", "spectral"}) {
    EXPECT_GT(adjusted_rand_index(blobs.labels, blobs.cluster({{"clusters", 3}, {"clustering", method}}).groups.labels),
              0.95)
        << method;
  }
}

TEST(Cluster, ASmallDistantComponentJoinsALargeOne) {
  Blobs blobs({0, 30}, 1000);
  blobs.rows.topRows(12).col(1).array() += 60;
  const std::vector<int> labels = blobs.cluster({{"clusters", 2}}).groups.labels;
  EXPECT_GT(adjusted_rand_index(blobs.labels, labels), 0.95);
}

TEST(Cluster, OnesSpentOnOutliersAreRemarkedOn) {
  Blobs blobs({0}, 400);
  blobs.rows.topRows(12).array() += 100;
  EXPECT_THAT(blobs.cluster({{"clusters", 2}}).remarks,
              ElementsAre(HasSubstr("only 12 rows or fewer, and may be outliers")));
}

}  // namespace
}  // namespace graphveil::cluster
