#include "graphveil/ppda/anchors.hpp"
#include "graphveil/ppda/evaluate.hpp"
#include "graphveil/ppda/generators.hpp"
#include "graphveil/ppda/measures.hpp"
#include "graphveil/ppda/smacof.hpp"
#include "support.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

Record evaluated(const FeatureTable& table, const Record& given, MPI_Comm communicator = MPI_COMM_SELF) {
  parallel::Team team(communicator);
  return evaluate(team, table, settings_for(evaluation_parameters(), given));
}

TEST(Exact, FindsTheProjectionAndTheDistanceFromTheSpan) {
  const Matrix anchors{{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {2, 2, 0}};  // dependent
  const Frame frame(anchors);
  const Projection found = project(frame, anchor_distances(Matrix{{5, -1, 3}, {2, 0, 0}}, anchors));
  const Matrix inside = (found.inside * frame.svd.right.transpose()).rowwise() + frame.centre;
  EXPECT_LT((inside - Matrix{{5, -1, 0}, {2, 0, 0}}).norm(), 1e-12);
  EXPECT_NEAR(found.outside(0), 3, 1e-12);
  EXPECT_NEAR(found.outside(1), 0, 1e-6);  // the root of rounding
}

TEST(Measures, HaveTheirWorkedValues) {
  parallel::Team team;
  const Matrix line{{0.}, {1.}, {3.}, {7.}};
  const Points truth(line);
  EXPECT_NEAR(relative_error(team, truth, Points(1.1 * line)), 0.1, 1e-7);
  // The nearest neighbours are 1, 0, 1, 2, and with the third point at 6 they are 1, 0, 3, 2.
  const Neighbours moved = nearest_neighbours(team, Points(Matrix{{0.}, {1.}, {6.}, {7.}}), 1);
  EXPECT_EQ(f_score(truth, nearest_neighbours(team, truth, 1), moved, 1), 0.75);

  const Matrix rows{{3, 1}, {3, -1}, {-3, 1}, {-3, -1}};
  EXPECT_NEAR(exposure_of_copy(rows, rows * Matrix{{1, 0}, {0, 0}}), 0.9, 1e-12);
  EXPECT_NEAR(exposure_of_axes(rows, rows * Matrix{{0.6, -0.8}, {0.8, 0.6}}), 1, 1e-12);
}

TEST(Generators, AFieldHasTheLaplaciansPseudoInverseAsCovariance) {
  Random random(0, "test");
  const Matrix field = gaussian_field(Matrix{{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}, 40000, random);
  const Matrix expected = Matrix{{5, -1, -4}, {-1, 2, -1}, {-4, -1, 5}} / 9;
  EXPECT_LT((field * field.transpose() / 40000 - expected).cwiseAbs().maxCoeff(), 0.016);  // four standard errors
}

TEST(Evaluate, BlindAnchorsGiveExactDistancesAtAnyScale) {
  for (const double scale : {1e-6, 1.0, 1e6}) {
    FeatureTable table = generate(*find_generator("blobs"), 100, 40, 0);
    for (double& value : table.values) value *= scale;
    const Record result = evaluated(table, {});
    EXPECT_LT(result.real("relative_error"), 1e-7);
    EXPECT_EQ(result.real("f_score"), 1);
    EXPECT_NEAR(result.real("nmi"), 1, 1e-12);
    EXPECT_LT(result.real("exposure"), 0.2);
  }
}

TEST(Evaluate, OnThePapersFirstCaseExactHasAQuarterOfItsErrorAndSmacofComesNear) {
  constexpr double papers_error = 0.0292;
  const FeatureTable table = generate(*find_generator("er"), 299, 200, 0);
  const Record exact = evaluated(table, {{"protocol", "paper"}, {"anchors", 199}});
  EXPECT_LT(exact.real("relative_error"), papers_error / 4);
  EXPECT_GT(exact.real("f_score"), 0.7503);
  EXPECT_GT(exact.real("exposure"), 0.98);
  const Record iterated =
      evaluated(table, {{"protocol", "paper"}, {"anchors", 199}, {"solver", "smacof"}, {"start", "paper"}});
  EXPECT_NEAR(iterated.real("relative_error"), papers_error, 0.2 * papers_error);
}

TEST(Evaluate, RefusesWhatDoesNotFitTheTable) {
  const FeatureTable table = generate(*find_generator("blobs"), 30, 4, 0);
  EXPECT_THAT(refusal([&] { return evaluated(table, {{"anchors", 9}}); }), HasSubstr("2 to 5 anchors"));
  EXPECT_THAT(refusal([&] { return evaluated(table, {{"neighbours", 29}}); }), HasSubstr("at least 31 clients"));
}

TEST(ParallelEvaluate, GivesOneRanksResult) {
  const FeatureTable table = generate(*find_generator("blobs"), 220, 3, 1);
  for (const char* solver : {"exact", "smacof"}) {
    const Record given = {
        {"protocol", "paper"}, {"solver", solver}, {"start", "paper"}, {"iterations", 40}, {"clusters", 7}};
    const Record alone = evaluated(table, given);
    const Record together = evaluated(table, given, MPI_COMM_WORLD);
    for (const char* metric : {"relative_error", "f_score", "nmi", "ari", "exposure"}) {
      EXPECT_NEAR(together.real(metric), alone.real(metric), 1e-9) << solver << ' ' << metric;
    }
  }
}

class ParallelSmacof : public testing::Test {
 protected:
  SmacofResult solve(int iterations, const Checkpoint& checkpoint = {}) {
    const auto [first, size] = team.share(distances.rows());
    SmacofResult result = smacof(team, frame, distances.middleRows(first, size), start.middleRows(first, size),
                                 {iterations, 0}, checkpoint);
    result.own = gather_rows(team, result.own);
    return result;
  }

  parallel::Team team{MPI_COMM_WORLD};
  Random random{0, "test"};
  Matrix anchors = gaussian(9, 3, random), clients = gaussian(11, 3, random), start = gaussian(11, 3, random);
  Matrix distances = anchor_distances(clients, anchors);
  Frame frame{anchors};
};

TEST_F(ParallelSmacof, OneIterationIsEq18) {
  Matrix expected = Matrix::Zero(11, 3);
  double stress = 0;
  for (Index i = 0; i < 11; ++i) {
    for (Index j = 0; j < 9; ++j) {
      const RowVector gap = start.row(i) - frame.anchors.row(j);
      expected.row(i) += (frame.anchors.row(j) + distances(i, j) * gap.normalized()) / 9;
      stress += std::pow(gap.norm() - distances(i, j), 2);
    }
  }
  const SmacofResult result = solve(1);
  EXPECT_LT((result.own - expected).norm(), 1e-12);
  EXPECT_NEAR(result.stress, stress, 1e-10);
}

TEST_F(ParallelSmacof, StressNeverRises) {
  for (int iterations = 1; iterations < 20; ++iterations)
    EXPECT_LT(solve(iterations + 1).stress, solve(iterations).stress);
}

TEST_F(ParallelSmacof, CarriesOnFromACheckpoint) {
  std::vector<char> saved;
  solve(8, {"", [&](const std::string& bytes) { saved.assign(bytes.begin(), bytes.end()); }, 0});
  saved = team.gather(saved);
  const SmacofResult whole = solve(20);
  start.setZero();  // only the checkpoint can lead to the same end now
  const SmacofResult resumed = solve(20, {{saved.begin(), saved.end()}});
  EXPECT_EQ(resumed.own, whole.own);
  EXPECT_EQ(resumed.iterations, 20);
}

}  // namespace
}  // namespace graphveil::ppda
