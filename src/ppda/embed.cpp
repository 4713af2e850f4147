#include "graphveil/ppda/embed.hpp"

#include "graphveil/core/error.hpp"
#include "graphveil/ppda/residuals.hpp"
#include "graphveil/ppda/smacof.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

RowMajor stacked(RowMajor first, const RowMajor& later) {
  first.conservativeResize(first.rows() + later.rows(), Eigen::NoChange);
  if (later.rows() > 0) first.bottomRows(later.rows()) = later;
  return first;
}

/// Trilateration is exact, or the best linear guess. Iterating pays where it would leave information unused: the
/// squared norm, when the anchors span everything, and known pairs, which it uses only outside their span.
std::string solver_for(parallel::Team& team, const Messages& messages, bool pairs, const Record& settings) {
  if (settings.text("solver") != "auto") return settings.text("solver");
  // A simplex fits in no lower dimension, and its stress would swamp the clients'.
  if (settings.count("embedding_dimension") > 0) return messages.anchors_are_rows ? "smacof-full" : "exact";
  const bool noisy = messages.first.noise > 0;
  if (messages.stretch != 1) return pairs ? "smacof" : "exact";
  if (!messages.frame.spans_everything()) return noisy && pairs ? "smacof" : "exact";
  return noisy || team.sum_of(messages.first.distances.hasNaN() ? 1 : 0) > 0 ? "smacof" : "exact";
}

/// distance^2 = |inside_i - inside_j|^2 + outside_i^2 + outside_j^2 - 2 cosine outside_i outside_j.
/// A lower `dimension` keeps the first clients' principal axes, and no more.
Points embed_exactly(parallel::Team& team, const Messages& messages, bool pairs, Index dimension, Record& metrics) {
  const Trilateration solver(team, messages.frame, messages.first);
  const double cosine = solver.residual_cosine();
  metrics.set("residual_cosine", cosine);
  RowMajor coordinates(0, messages.frame.rank() + (cosine > 0 ? 1 : 0));
  RowMajor outside(0, 1);
  for (const Observations* group : {&messages.later, &messages.first}) {
    if (group->clients == 0) continue;
    Projection projection = solver.project(group->distances);
    RowMajor own(group->own.size, coordinates.cols());
    own.leftCols(messages.frame.rank()) = messages.stretch * std::exchange(projection.inside, {});
    if (cosine > 0) own.rightCols(1) = std::sqrt(cosine) * projection.outside;
    coordinates = stacked(gather_rows(team, std::move(own)), coordinates);
    outside = stacked(gather_rows(team, projection.outside), outside);
  }
  if (dimension > 0 && dimension < messages.frame.anchors.cols()) {
    const Matrix first = centred(coordinates.topRows(messages.first.clients));
    return Points(coordinates *
                  symmetric_spectrum(first.transpose() * first).vectors.rightCols(std::min(dimension, first.cols())));
  }
  Points points(std::move(coordinates), (1 - cosine) * outside.cwiseAbs2());
  const Index unseen = messages.frame.anchors.cols() - messages.frame.rank();
  if (pairs && unseen > 0) use_known_pairs(team, messages.first, outside, cosine, unseen, points);
  return points;
}

/// Collective. Directions to keep in a lower dimension: the principal axes of all the points. Zeros beyond them.
Matrix principal_axes(parallel::Team& team, const Configuration& all, int64_t clients, Index dimension) {
  const RowVector sum = summed(team, all.clients.colwise().sum());  // the anchors sum to zero
  const Matrix scatter = summed(team, all.clients.transpose() * all.clients) + all.anchors.transpose() * all.anchors -
                         sum.transpose() * sum / static_cast<double>(clients + all.anchors.rows());
  const Index kept = std::min(dimension, scatter.cols());
  Matrix axes = Matrix::Zero(scatter.rows(), dimension);
  axes.leftCols(kept) = symmetric_spectrum(scatter).vectors.rightCols(kept);
  return axes;
}

class Iteration {
 public:
  Iteration(parallel::Team& team, const Messages& messages, const Record& settings, bool full)
      : team_(team),
        messages_(messages),
        frame_(messages.frame),
        solver_(team, frame_, messages.first),
        as_published_(settings.text("start") == "paper"),
        seed_(settings.integer("seed")),
        dimension_(settings.count("embedding_dimension") > 0 ? settings.count("embedding_dimension")
                                                             : frame_.anchors.cols()),
        options_{settings.integer("iterations"), settings.real("tolerance"), full} {}

  Points run(const Checkpoint& checkpoint, Record& metrics) {
    const Observations first = wanted(messages_.first);
    SmacofResult result = smacof(team_, frame_, first, first_start(first), options_, checkpoint);
    metrics.set("iterations_run", result.iterations);
    metrics.set("stress", result.stress);
    RowMajor all = gather_rows(team_, std::exchange(result.configuration.clients, {}));
    if (messages_.later.clients > 0) all = stacked(std::move(all), place_later(result.configuration.anchors));
    all *= messages_.stretch;
    return Points(std::move(all));
  }

 private:
  /// The distances that the configuration is to have.
  [[nodiscard]] Observations wanted(Observations given) const {
    if (messages_.stretch != 1) {  // the part outside the span is dropped, as by the exact solver
      given.distances =
          squared_distances(solver_.project(given.distances).inside * frame_.svd.right.transpose(), frame_.anchors)
              .cwiseSqrt();
      for (KnownPair& pair : given.pairs) pair.distance /= messages_.stretch;
    } else if (!as_published_) {
      given.distances = (given.distances.array() - given.noise / 2).abs();
    }
    return given;
  }

  [[nodiscard]] Configuration start_of(const Observations& given) const {
    return {exact_start(frame_, solver_.project(given.distances), given.own, seed_), frame_.anchors};
  }

  Configuration first_start(const Observations& first) {
    if (as_published_) {
      Configuration start = paper_start(team_, frame_, first, dimension_, seed_);
      if (options_.move_anchors) return start;
      return {start.clients.rowwise() - frame_.centre, frame_.anchors};
    }
    Configuration start = start_of(messages_.first);
    if (dimension_ == frame_.anchors.cols()) return start;
    const Matrix axes = principal_axes(team_, start, first.clients, dimension_);
    return {start.clients * axes, start.anchors * axes};
  }

  /// Against anchors that no longer move. The start is carried over by the linear map that best takes the anchors
  /// there.
  RowMajor place_later(const Matrix& anchors) {
    Configuration start = start_of(messages_.later);
    if (options_.move_anchors) {
      const Matrix map =
          frame_.svd.right * frame_.svd.values.cwiseInverse().asDiagonal() * frame_.svd.left.transpose() * anchors;
      start = {(start.clients * map).rowwise() + anchors.colwise().mean(), anchors};
    }
    const SmacofOptions anchored{options_.iterations, options_.tolerance};
    return gather_rows(
        team_, smacof(team_, frame_, wanted(messages_.later), std::move(start), anchored).configuration.clients);
  }

  parallel::Team& team_;
  const Messages& messages_;
  const Frame& frame_;
  Trilateration solver_;
  bool as_published_;
  int64_t seed_;
  Index dimension_;
  SmacofOptions options_;
};

}  // namespace

Parameters embedding_parameters() {
  return {choice("solver", "auto", {"auto", "exact", "smacof", "smacof-full"}, "how the server places the clients"),
          {"embedding_dimension", 0, "the dimension to place them in; 0 keeps that of the anchors", 0, 1e5},
          choice("start", "exact", {"exact", "paper"},
                 "smacof: from the exact solver's result, or at random as in the paper"),
          {"iterations", 5000, "smacof: most iterations", 1, 1e12},
          {"tolerance", 1e-4, "smacof: stop when an iteration lowers the stress by less than this share; 0 never does",
           0, 1},
          seed_parameter()};
}

Parameter petsc_parameter() {
  // PETSc's own variable becomes the default, so that a sweep's tasks and rows record it.
  const char* inherited = std::getenv("PETSC_OPTIONS");
  return {"petsc_options", inherited == nullptr ? "" : inherited, "for PETSc and SLEPc, such as '-eps_monitor'"};
}

void check_embedding(const Record& settings) {
  require(
      settings.count("embedding_dimension") == 0 || settings.text("solver") != "smacof",
      "smacof keeps the anchors and their dimension; embedding_dimension needs another solver, such as smacof-full");
}

Points embed(parallel::Team& team, const Messages& messages, const Record& settings, const Checkpoint& checkpoint,
             Record& metrics) {
  const bool pairs = team.sum_of(static_cast<double>(messages.first.pairs.size())) > 0;
  const std::string solver = solver_for(team, messages, pairs, settings);
  metrics.set("solver_used", solver);
  if (solver == "exact") return embed_exactly(team, messages, pairs, settings.count("embedding_dimension"), metrics);
  return Iteration(team, messages, settings, solver == "smacof-full").run(checkpoint, metrics);
}

}  // namespace graphveil::ppda
