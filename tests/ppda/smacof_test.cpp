#include "graphveil/ppda/smacof.hpp"

#include <hwy/targets.h>

#include <Eigen/Cholesky>

#include "graphveil/ppda/anchors.hpp"
#include "support.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

constexpr Index clients = 11, anchors = 6, all = clients + anchors;

/// A small problem in the paper's own terms: distances and weights among all points, the clients first.
struct Problem {
  Problem(double known_pairs, double missing) {
    Random random(0, "test");
    rows = gaussian(all, 4, random);
    start = gaussian(all, 4, random);
    const RowVector centre = rows.bottomRows(anchors).colwise().mean();
    start.bottomRows(anchors) = rows.bottomRows(anchors).rowwise() - centre;
    wanted = squared_distances(rows, rows).cwiseSqrt();
    weights = Matrix::Zero(all, all);
    for (Index j = 0; j < all; ++j) {
      for (Index i = 0; i < j; ++i) {
        const double chance = j < clients ? known_pairs : i < clients && j > clients ? 1 - missing : 1;
        weights(i, j) = weights(j, i) = random.uniform() < chance ? 1 : 0;
      }
    }
  }

  /// All points after some iterations, and the stress before the last.
  std::pair<Matrix, double> solve(SmacofOptions options, const Checkpoint& checkpoint = {}) {
    const parallel::Range own = team.share(clients);
    const Matrix known = (weights.array() > 0).select(wanted, std::nan(""));
    Observations seen{clients, own, known.block(own.first, clients, own.size, anchors), {}};
    for (auto i = static_cast<int>(own.first); i < own.first + own.size; ++i) {
      for (int j = 0; j < clients; ++j) {
        if (weights(i, j) > 0) seen.pairs.push_back({i, j, wanted(i, j)});
      }
    }
    const SmacofResult result =
        smacof(team, Frame(rows.bottomRows(anchors)), seen,
               {start.middleRows(own.first, own.size), start.bottomRows(anchors)}, options, checkpoint);
    Matrix points(all, start.cols());
    points << gather_rows(team, result.configuration.clients), result.configuration.anchors;
    return {points, result.stress};
  }

  static Matrix laplacian(const Matrix& links) { return Matrix(links.rowwise().sum().asDiagonal()) - links; }
  [[nodiscard]] Matrix present() const { return squared_distances(start, start).cwiseSqrt(); }
  [[nodiscard]] Matrix v() const { return laplacian(weights); }
  [[nodiscard]] Matrix b() const { return laplacian((weights.array() > 0).select(wanted.cwiseQuotient(present()), 0)); }
  [[nodiscard]] double stress() const { return weights.cwiseProduct((present() - wanted).cwiseAbs2()).sum() / 2; }

  /// Moves `start` by Eq. 17, as it is written.
  void iterate() {
    const Matrix between_anchors = weights.bottomRightCorner(anchors, anchors)
                                       .cwiseProduct((present() - wanted).bottomRightCorner(anchors, anchors));
    stress_before = stress() - between_anchors.squaredNorm() / 2;
    const Matrix pulls =
        (b() * start).topRows(clients) - v().topRightCorner(clients, anchors) * start.bottomRows(anchors);
    start.topRows(clients) = v().topLeftCorner(clients, clients).llt().solve(pulls).eval();
  }

  parallel::Team team{MPI_COMM_WORLD};
  double stress_before = 0;
  Matrix rows, start, wanted, weights;
};

TEST(ParallelSmacof, AnAnchoredIterationIsEq17) {
  for (const auto& [pairs, missing] : {std::pair{0.0, 0.0}, {0.4, 0.0}, {0.0, 0.3}, {0.4, 0.3}}) {
    Problem problem(pairs, missing);
    const auto [points, stress] = problem.solve({.iterations = 1, .linear_tolerance = 1e-13});
    problem.iterate();
    EXPECT_LT((points - problem.start).norm(), 1e-10);
    EXPECT_NEAR(stress, problem.stress_before, 1e-10);
  }
}

// Distances that are far too long push clients out of the anchors' span, and magnify rounding errors within a stride.
TEST(ParallelSmacof, LongStridesAreManyIterationsOfEq17) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [missing, excess] : {std::pair{0.0, 0.1}, {0.3, 0.1}, {0.0, 3.0}}) {
      Problem problem(0, missing);
      problem.wanted.array() += excess;
      const auto [points, stress] = problem.solve({.iterations = 200});
      for (int iteration = 0; iteration < 200; ++iteration) problem.iterate();
      EXPECT_LT((points - problem.start).norm(), 1e-9) << hwy::TargetName(target);
      EXPECT_NEAR(stress / problem.stress_before, 1, 1e-9);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(ParallelSmacof, StopsWithinAStride) {
  Problem problem(0, 0);
  problem.wanted.array() += 0.1;
  const Matrix points = problem.solve({.tolerance = 1e-7}).first;
  int iterations = 0;
  for (double before = std::numeric_limits<double>::infinity();; before = problem.stress_before, ++iterations) {
    problem.iterate();
    if (problem.stress_before >= (1 - 1e-7) * before) break;
  }
  EXPECT_GT(iterations, 20);
  EXPECT_LT((points - problem.start).norm(), 1e-9);
}

TEST(ParallelSmacof, AFullIterationIsEq12InAnyDimension) {
  for (const double pairs : {0.0, 0.4}) {
    Problem problem(pairs, 0);
    problem.start = problem.start.leftCols(2).eval();
    const Matrix expected = (problem.v() + Matrix::Ones(all, all)).llt().solve(problem.b() * problem.start);  // V^+ B X
    const auto [points, stress] = problem.solve({.iterations = 1, .move_anchors = true, .linear_tolerance = 1e-13});
    EXPECT_LT((centred(points) - expected).norm(), 1e-10);
    EXPECT_NEAR(stress, problem.stress(), 1e-10);
  }
}

TEST(Smacof, ManyClientsMoveAsEachDoesAlone) {
  parallel::Team team;
  Random random(0, "test");
  const Matrix places = gaussian(7, 3, random);
  const Frame frame(places);
  const Matrix distances = anchor_distances(gaussian(1100, 3, random), places);  // two tiles and a part
  const Matrix start = gaussian(1100, 3, random);
  const auto moved = [&](Index first, Index size, bool full) {
    const Observations seen{size, {0, size}, distances.middleRows(first, size), {}};
    return smacof(team, frame, seen, {start.middleRows(first, size), frame.anchors}, {1, 0, full})
        .configuration.clients;
  };
  for (const bool full : {false, true}) {
    const Matrix together = moved(0, 1100, full);
    for (const Index client : {0, 511, 512, 1099})
      EXPECT_LT((together.row(client) - moved(client, 1, false)).norm(), 1e-12);
  }
}

TEST(ParallelSmacof, StressNeverRises) {
  for (const bool full : {false, true}) {
    for (const auto& [pairs, missing] : {std::pair{0.0, 0.0}, {0.4, 0.3}}) {
      Problem problem(pairs, missing);
      problem.wanted.array() += 0.3;  // so that no configuration fits
      double before = std::numeric_limits<double>::infinity();
      for (int iterations = 1; iterations < 25; ++iterations) {
        const double stress = problem.solve({.iterations = iterations, .move_anchors = full}).second;
        EXPECT_LT(stress, std::exchange(before, stress));
      }
    }
  }
}

TEST(ParallelSmacof, CarriesOnFromACheckpoint) {
  Problem problem(0.4, 0.3);
  std::vector<char> saved;
  problem.solve({.iterations = 8, .move_anchors = true},
                {"", [&](const std::string& bytes) { saved.assign(bytes.begin(), bytes.end()); }, 0});
  saved = problem.team.gather(saved);
  const auto whole = problem.solve({.iterations = 20, .move_anchors = true});
  problem.start.setZero();  // only the checkpoint can lead to the same end now
  EXPECT_EQ(problem.solve({.iterations = 20, .move_anchors = true}, {{saved.begin(), saved.end()}}), whole);
}

}  // namespace
}  // namespace graphveil::ppda
