#include "graphveil/ppda/smacof.hpp"

#include <limits>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/stop.hpp"
#include "ppda/guttman.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

/// A checkpoint. It holds all clients, so that any number of ranks can carry on from it.
struct Saved {
  int64_t iterations = 0;
  double stress = 0;
  std::vector<double> clients;  ///< Row by row.
  std::vector<double> anchors;  ///< Column by column.

  void fields(auto& visit) { visit(iterations, stress, clients, anchors); }
};

void save(parallel::Team& team, const SmacofResult& state, const Checkpoint& checkpoint) {
  const RowMajor clients = gather_rows(team, state.configuration.clients);
  const Matrix& anchors = state.configuration.anchors;
  if (team.rank() > 0) return;
  checkpoint.save(encode(Saved{state.iterations,
                               state.stress,
                               {clients.data(), clients.data() + clients.size()},
                               {anchors.data(), anchors.data() + anchors.size()}}));
}

void restore(const Checkpoint& checkpoint, parallel::Range own, SmacofResult& state) {
  const auto saved = decode<Saved>(checkpoint.restored);
  auto& [clients, anchors] = state.configuration;
  clients = Eigen::Map<const RowMajor>(saved.clients.data() + own.first * clients.cols(), own.size, clients.cols());
  anchors = Eigen::Map<const Matrix>(saved.anchors.data(), anchors.rows(), anchors.cols());
  state.iterations = saved.iterations;
  state.stress = saved.stress;
}

}  // namespace

SmacofResult smacof(parallel::Team& team, const Frame& frame, const Observations& observations, Configuration start,
                    SmacofOptions options, const Checkpoint& checkpoint) {
  SmacofResult result{std::move(start), 0, std::numeric_limits<double>::infinity()};
  if (!checkpoint.restored.empty()) restore(checkpoint, observations.own, result);
  start_petsc();
  // Consistent distances can be met exactly, and the stress then falls by a steady share until it is noise.
  const auto distances = observations.distances.array();
  const double noise = 1e-20 * team.sum_of(distances.isNaN().select(0, distances).square().sum());

  Guttman guttman(team, frame, observations, result.configuration, options);
  Stopwatch since_save;
  Matrix before_stride;
  while (result.iterations < options.iterations) {
    // Short at first, for a start that fits already. It follows from the count alone, so a resumed run rounds alike.
    const int64_t stride =
        std::min({result.iterations / 2 + 1, guttman.longest_stride(), options.iterations - result.iterations});
    if (stride > 1 && options.tolerance > 0) before_stride = result.configuration.clients;
    std::vector<double> totals = guttman.apply(stride);
    // The ranks have to agree on when to save, so their wishes travel with the stress.
    totals.insert(totals.end(),
                  {stop::requested() ? 1.0 : 0.0, since_save.seconds() > checkpoint.interval_seconds ? 1.0 : 0.0});
    team.sum(totals);
    const double stopping = totals[stride];
    const double due = totals[stride + 1];
    for (int64_t taken = 1; const double stress : std::span(totals).first(stride)) {
      if (!std::isfinite(stress)) throw std::runtime_error("SMACOF diverged: the stress is not finite");
      const double before = std::exchange(result.stress, stress);
      ++result.iterations;
      if (options.tolerance > 0 && (stress <= noise || stress >= (1 - options.tolerance) * before)) {
        if (taken == stride) return result;
        std::ranges::copy(before_stride.reshaped(), result.configuration.clients.data());
        guttman.apply(taken);
        return result;
      }
      ++taken;
    }

    if (checkpoint.save && stopping + due > 0 && result.iterations < options.iterations) {
      save(team, result, checkpoint);
      since_save = {};
    }
    if (stopping > 0) throw Stopped();
    stop::check_time_limit();
  }
  return result;
}

Matrix exact_start(const Frame& frame, const Projection& projection, parallel::Range own, int64_t seed) {
  const Matrix& span = frame.svd.right;
  Matrix start = projection.inside * span.transpose();
  if (frame.spans_everything()) return start;
  Matrix away = gaussian(own, start.cols(), RandomTable(seed, "start"));
  away -= Matrix(away * span) * span.transpose();
  return start + projection.outside.cwiseQuotient(away.rowwise().norm()).asDiagonal() * away;
}

Configuration paper_start(parallel::Team& team, const Frame& frame, const Observations& observations, Index dimension,
                          int64_t seed) {
  const auto distances = observations.distances.array();
  const auto known = !distances.isNaN();
  const double unit = team.sum_of(known.select(distances, 0).sum()) / team.sum_of(static_cast<double>(known.count()));
  const double shortest = 1e-6 * unit;
  const Matrix weights = known.select(distances.max(shortest).inverse(), 0);
  const Vector degrees = weights.rowwise().sum();
  const Matrix shares = degrees.cwiseInverse().asDiagonal() * weights;

  // Clients are independent given the anchors, whose own Laplacian is a Schur complement: no N x N matrix is needed.
  Matrix links = squared_distances(frame.anchors, frame.anchors).cwiseSqrt().cwiseMax(shortest).cwiseInverse();
  links += summed(team, weights.transpose() * shares);
  links.diagonal().setZero();
  Random random(seed, "start of anchors");
  Configuration start;
  start.anchors = gaussian_field(Matrix(links.rowwise().sum().asDiagonal()) - links, dimension, random);
  start.clients = degrees.cwiseSqrt().cwiseInverse().asDiagonal() *
                  gaussian(observations.own, dimension, RandomTable(seed, "start"));
  start.clients += shares * start.anchors;
  const RowVector mean =
      summed(team, start.clients.colwise().sum()) / static_cast<double>(observations.clients + start.anchors.rows());
  // As if distances were measured in units of their mean; the draw would otherwise depend on the data's units.
  return {std::sqrt(unit) * (start.clients.rowwise() - mean), std::sqrt(unit) * (start.anchors.rowwise() - mean)};
}

}  // namespace graphveil::ppda
