#include "graphveil/ppda/exchange.hpp"

#include <algorithm>
#include <limits>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/neighbours.hpp"
#include "graphveil/ppda/anchors.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;
using Eigen::placeholders::all;

constexpr int64_t most_clients = 20'000'000;
constexpr double most_pairs = 2e7;
constexpr int64_t most_clients_with_pairs = 100'000;  // every pair is considered

bool is_blind(const Record& settings) { return settings.text("protocol") == "blind"; }

/// From `rows`, the clients of one group.
Observations observe(const parallel::Team& team, const FeatureTable& table, std::span<const int> rows,
                     const Matrix& anchors, const Record& settings) {
  Observations seen{std::ssize(rows), team.share(std::ssize(rows)), {}, {}, settings.real("noise")};
  rows = rows.subspan(seen.own.first, seen.own.size);
  seen.distances.resize(seen.own.size, anchors.rows());
  constexpr Index block = 4096;
  for (Index first = 0; first < seen.own.size; first += block) {
    stop::check();
    const Index size = std::min(block, seen.own.size - first);
    seen.distances.middleRows(first, size) =
        anchor_distances(matrix_of(table)(rows.subspan(first, size), all), anchors);
  }

  const double missing = settings.real("missing");
  const RandomTable noise(settings.integer("seed"), "noise");
  const RandomTable losses(settings.integer("seed"), "missing");
  for (Index j = 0; seen.noise + missing > 0 && j < anchors.rows(); ++j) {
    for (Index i = 0; i < seen.own.size; ++i) {
      seen.distances(i, j) += seen.noise * noise.uniform(rows[i], j);
      // A client that sends nothing is no client, so each keeps one.
      if (losses.uniform(rows[i], j) < missing && j != rows[i] % anchors.rows())
        seen.distances(i, j) = std::numeric_limits<double>::quiet_NaN();
    }
  }
  return seen;
}

/// A lower share of pairs is a subset of a higher one's.
std::vector<KnownPair> known_pairs(const FeatureTable& table, std::span<const int> rows, parallel::Range own,
                                   const Record& settings) {
  const int sites = settings.count("sites");
  const double share = settings.real("known_pairs");
  std::vector<KnownPair> pairs;
  if (sites == 0 && share == 0) return pairs;
  const RandomTable lots(settings.integer("seed"), "known pairs");
  std::vector<int> site = Random(settings.integer("seed"), "sites").permutation(rows.size());
  for (int& number : site) number = sites > 0 ? number % sites : number;
  const auto matrix = matrix_of(table);
  for (const int client : indices_in(own)) {
    stop::check();
    for (int other = 0; other < std::ssize(rows); ++other) {
      if (other != client &&
          (site[client] == site[other] || lots.uniform(std::min(client, other), std::max(client, other)) < share)) {
        pairs.push_back({client, other, (matrix.row(rows[client]) - matrix.row(rows[other])).norm()});
      }
    }
  }
  return pairs;
}

}  // namespace

Parameters exchange_parameters() {
  return {
      choice("protocol", "blind", {"blind", "paper"},
             "blind keeps the anchors secret; paper publishes held-out rows as anchors, and is not private"),
      {"anchors", 0, "0 takes min(features + 1, 1025) if blind, else 10% of the rows, at most features - 1", 0, 20000},
      {"known_pairs", 0.0, "the share of client pairs whose distance the server knows", 0, 1},
      {"sites", 0, "deals the clients to this many sites, each of which tells the distances between its own", 0, 1e6},
      {"noise", 0.0, "adds a draw from [0, noise] to each distance to an anchor", 0, 1e100},
      {"missing", 0.0, "the share of distances to anchors that is lost", 0, 0.99},
      {"newcomers", 0, "the last so many clients join after the others are placed", 0, most_clients}};
}

Shape shape_for(int64_t rows, int64_t columns, const Record& settings) {
  Shape shape{rows, settings.integer("anchors"), columns};
  if (is_blind(settings)) {
    if (shape.anchors == 0) shape.anchors = std::min<int64_t>(columns + 1, 1025);
    require(shape.anchors >= 2 && shape.anchors <= columns + 1,
            "the blind protocol takes 2 to {} anchors for {} features, not {}", columns + 1, columns, shape.anchors);
  } else {
    if (shape.anchors == 0) shape.anchors = std::max<int64_t>(std::min(rows / 10, columns - 1), 1);
    require(shape.anchors < rows, "{} anchors cannot be held out of {} rows", shape.anchors, rows);
    shape.clients -= shape.anchors;
  }
  require(shape.clients <= most_clients, "{} clients are more than the limit of {}", shape.clients, most_clients);
  // What is learned from the first clients has to serve the later ones.
  const int fewest_first = settings.real("noise") + settings.real("missing") > 0 ? 20 : 1;
  require(settings.count("newcomers") == 0 || shape.clients - settings.count("newcomers") >= fewest_first,
          "{} newcomers leave fewer than {} of the {} clients to come first", settings.count("newcomers"), fewest_first,
          shape.clients);
  const double share = settings.real("known_pairs") + (settings.count("sites") > 0 ? 1.0 / settings.count("sites") : 0);
  shape.pairs = std::min(share, 1.0) * std::pow(shape.clients, 2) / 2;
  require(share == 0 || (shape.pairs <= most_pairs && shape.clients <= most_clients_with_pairs),
          "{:.0f} known pairs among {} clients pass the limit of {:.0f} among {}", shape.pairs, shape.clients,
          most_pairs, most_clients_with_pairs);
  return shape;
}

Exchange exchange(const parallel::Team& team, const FeatureTable& table, const Record& settings) {
  const Shape shape = shape_for(table.rows, table.columns, settings);
  const auto matrix = matrix_of(table);
  Random random(settings.integer("seed"), "anchors");
  std::vector<int> rows = is_blind(settings) ? indices_in({0, table.rows}) : random.permutation(table.rows);
  const Matrix anchors = is_blind(settings) ? secret_simplex(shape.anchors, shape.dimension,
                                                             2 * matrix.rowwise().norm().maxCoeff(), random)
                                            : Matrix(matrix(std::span(rows).last(shape.anchors), all));
  rows.resize(shape.clients);
  std::ranges::sort(rows);
  require(std::ranges::any_of(rows, [&](int row) { return matrix.row(row) != matrix.row(rows[0]); }),
          "all {} clients' rows are equal, so there is no graph to learn and no two clusters", rows.size());

  const auto first = std::span(rows).first(shape.clients - settings.integer("newcomers"));
  const Stopwatch watch;
  Frame frame(is_blind(settings) ? frame_from_distances(anchor_distances(anchors, anchors)) : anchors);
  const double frame_seconds = watch.seconds();
  Messages messages{std::move(frame), observe(team, table, first, anchors, settings),
                    observe(team, table, std::span(rows).subspan(first.size()), anchors, settings)};
  messages.anchors_are_rows = !is_blind(settings);
  messages.first.pairs = known_pairs(table, first, messages.first.own, settings);
  if (is_blind(settings))
    messages.stretch = std::sqrt(static_cast<double>(shape.dimension) / static_cast<double>(shape.anchors - 1));
  return {std::move(rows), std::move(messages), frame_seconds};
}

}  // namespace graphveil::ppda
