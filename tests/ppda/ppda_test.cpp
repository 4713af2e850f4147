#include "graphveil/ppda/attacks.hpp"
#include "graphveil/ppda/evaluate.hpp"
#include "graphveil/ppda/generators.hpp"
#include "graphveil/ppda/measures.hpp"
#include "graphveil/ppda/trilateration.hpp"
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
  parallel::Team team;
  const Observations seen{2, {0, 2}, anchor_distances(Matrix{{5, -1, 3}, {2, 0, 0}}, anchors), {}};
  const Projection found = Trilateration(team, frame, seen).project(seen.distances);
  const Matrix inside = (found.inside * frame.svd.right.transpose()).rowwise() + frame.centre;
  EXPECT_LT((inside - Matrix{{5, -1, 0}, {2, 0, 0}}).norm(), 1e-12);
  EXPECT_NEAR(found.outside(0), 3, 1e-12);
  EXPECT_NEAR(found.outside(1), 0, 1e-6);  // the root of rounding
}

TEST(Measures, HaveTheirWorkedValues) {
  parallel::Team team;
  const Matrix line{{0.}, {1.}, {3.}, {7.}};
  const Points truth(line);
  EXPECT_NEAR(relative_error(team, truth, Points(1.1 * line), indices_in({0, 4})), 0.1, 1e-7);
  // The nearest neighbours are 1, 0, 1, 2, and with the third point at 6 they are 1, 0, 3, 2.
  const Neighbours moved = exact_neighbours(Points(Matrix{{0.}, {1.}, {6.}, {7.}}), indices_in({0, 4}), 1);
  EXPECT_EQ(recall(team, truth, moved, moved.queries, 1), 0.75);

  const Matrix rows{{3, 1}, {3, -1}, {-3, 1}, {-3, -1}};
  EXPECT_NEAR(recover_copy(rows, rows * Matrix{{1, 0}, {0, 0}}).share, 0.9, 1e-12);
  EXPECT_NEAR(recover_by_axes(rows, rows * Matrix{{0.6, -0.8}, {0.8, 0.6}}).share, 1, 1e-12);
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
  double mean = 0;  // the paper's figure is of one draw that we do not have
  for (const int seed : {0, 1, 2}) {
    const Record given = {
        {"protocol", "paper"}, {"anchors", 199}, {"solver", "smacof"}, {"start", "paper"}, {"seed", seed}};
    mean += evaluated(generate(*find_generator("er"), 299, 200, seed), given).real("relative_error") / 3;
  }
  EXPECT_NEAR(mean, papers_error, 0.2 * papers_error);
}

TEST(Evaluate, RefusesWhatDoesNotFitTheTable) {
  const FeatureTable table = generate(*find_generator("blobs"), 30, 4, 0);
  EXPECT_THAT(refusal([&] { return evaluated(table, {{"anchors", 9}}); }), HasSubstr("2 to 5 anchors"));
  EXPECT_THAT(refusal([&] { return evaluated(table, {{"neighbours", 29}}); }), HasSubstr("at least 31 clients"));
}

/// Public anchors that leave a few directions unseen.
Record public_anchors(const Record& more) {
  Record given = {{"protocol", "paper"}, {"anchors", 39}};
  given.set_all(more);
  return given;
}

const FeatureTable& field() {
  static const FeatureTable table = generate(*find_generator("er"), 200, 40, 0);
  return table;
}

std::vector<Record> every_kind_of_input() {
  return {{},
          {{"solver", "smacof"}, {"start", "paper"}, {"iterations", 30}},
          {{"solver", "smacof"}, {"known_pairs", 0.1}, {"missing", 0.1}, {"iterations", 10}, {"start", "paper"}},
          {{"solver", "smacof-full"}, {"sites", 4}, {"iterations", 10}, {"embedding_dimension", 5}, {"newcomers", 7}},
          {{"known_pairs", 0.05}},
          {{"missing", 0.2}, {"noise", 0.1}, {"newcomers", 2}},
          {{"protocol", "blind"}, {"anchors", 20}, {"embedding_dimension", 4}}};
}

void expect_alike(const Record& first, const Record& second) {
  for (const char* metric : {"relative_error", "f_score", "agreement", "exposure"})
    EXPECT_NEAR(first.real(metric), second.real(metric), 1e-6) << metric;
}

TEST(ParallelEvaluate, GivesOneRanksResult) {
  for (Record given : every_kind_of_input()) {
    given.set_all({{"clusters", 3}, {"clustering", "spectral"}});
    expect_alike(evaluated(field(), public_anchors(given), MPI_COMM_WORLD), evaluated(field(), public_anchors(given)));
  }
}

TEST(Evaluate, ScalingTheDataChangesNoRelativeResult) {
  for (Record given : every_kind_of_input()) {
    given.set("clusters", 3);
    const Record expected = evaluated(field(), public_anchors(given));
    for (const double scale : {1e-6, 1e6}) {
      SCOPED_TRACE(formatted("{} settings at {}", given.size(), scale));
      FeatureTable table = field();
      for (double& value : table.values) value *= scale;
      Record scaled = public_anchors(given);
      if (given.find("noise") != nullptr) scaled.set("noise", scale * given.real("noise"));
      expect_alike(evaluated(table, scaled), expected);
    }
  }
}

TEST(Evaluate, ClientsOnAnchorsOrOnEachOtherGiveNoNaN) {
  FeatureTable table = field();
  std::copy_n(table.values.begin(), table.values.size() / 2, table.values.begin() + std::ssize(table.values) / 2);
  for (Record given : every_kind_of_input()) {
    given.set("clusters", 2);
    EXPECT_LT(evaluated(table, public_anchors(given)).real("relative_error"), 1);
  }
}

TEST(Evaluate, KnownPairsLowerTheErrorUntilNoneIsLeft) {
  const auto error = [](const Record& more) { return evaluated(field(), public_anchors(more)).real("relative_error"); };
  EXPECT_LT(error({{"known_pairs", 0.3}}), 1e-5);
  EXPECT_LT(error({{"known_pairs", 0.05}}), error({}));
  EXPECT_LE(error({{"known_pairs", 0.005}}), error({}));
  // Half of the pairs lie within a site, and nothing more is known of the rest.
  EXPECT_NEAR(error({{"sites", 2}}) / error({}), std::sqrt(0.5), 0.05);
  EXPECT_LT(error({{"solver", "smacof"}, {"iterations", 200}, {"known_pairs", 0.5}}),
            error({{"solver", "smacof"}, {"iterations", 200}, {"known_pairs", 0.1}}));
}

TEST(Evaluate, MissingDistancesCostNothingWhileEnoughAreLeft) {
  const FeatureTable table = generate(*find_generator("blobs"), 150, 4, 0);
  EXPECT_LT(evaluated(table, {{"protocol", "paper"}, {"anchors", 30}, {"missing", 0.3}}).real("relative_error"), 1e-6);
}

TEST(Evaluate, UnderNoiseAutoBeatsThePapersSmacof) {
  for (const double noise : {0.1, 0.7}) {
    const Record ours = evaluated(field(), public_anchors({{"noise", noise}}));
    const Record papers =
        evaluated(field(), public_anchors({{"noise", noise}, {"solver", "smacof"}, {"start", "paper"}}));
    EXPECT_LT(ours.real("relative_error"), papers.real("relative_error"));
    EXPECT_GT(ours.real("f_score"), papers.real("f_score"));
  }
}

TEST(Evaluate, AutoPicksTheSolverFromTheInput) {
  const auto solver = [](const Record& more) { return evaluated(field(), public_anchors(more)).text("solver_used"); };
  EXPECT_EQ(solver({}), "exact");
  EXPECT_EQ(solver({{"embedding_dimension", 3}}), "smacof-full");
  EXPECT_EQ(solver({{"anchors", 80}, {"noise", 0.1}}), "smacof");
  EXPECT_EQ(solver({{"noise", 0.1}}), "exact");
  EXPECT_EQ(solver({{"noise", 0.1}, {"known_pairs", 0.1}, {"iterations", 2}}), "smacof");
  EXPECT_EQ(solver({{"protocol", "blind"}, {"anchors", 41}, {"missing", 0.1}, {"iterations", 2}}), "smacof");
  EXPECT_EQ(solver({{"protocol", "blind"}, {"sites", 2}, {"iterations", 2}}), "smacof");
}

TEST(ParallelEmbed, NewcomersMoveNoOneAndLandWhereTheyBelong) {
  parallel::Team team(MPI_COMM_WORLD);
  for (const char* solver : {"exact", "smacof", "smacof-full"}) {
    SCOPED_TRACE(solver);
    Record metrics;
    const Record settings =
        settings_for(evaluation_parameters(),
                     public_anchors({{"solver", solver}, {"newcomers", 20}, {"noise", 0.01}, {"iterations", 20}}));
    Exchange data = exchange(team, field(), settings, Blinding::throwaway(field(), settings));
    const Points all = embed(team, data.messages, settings, {}, metrics);
    data.messages.later = {};
    const Points first = embed(team, data.messages, settings, {}, metrics);
    ASSERT_EQ(all.size(), first.size() + 20);
    const std::vector<int> early = indices_in({0, first.size()});
    EXPECT_LT(
        (all.squared_distances({0, first.size()}, early) - first.squared_distances({0, first.size()}, early)).norm(),
        1e-9);
    const Points truth(matrix_of(field())(data.rows, Eigen::placeholders::all));
    EXPECT_LT(relative_error(team, truth, all, indices_in({first.size(), 20})),
              0.04);  // the unseen directions cost about 0.02
  }
}

}  // namespace
}  // namespace graphveil::ppda
