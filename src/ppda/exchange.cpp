#include "graphveil/ppda/exchange.hpp"

#include <algorithm>
#include <limits>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/neighbours.hpp"
#include "graphveil/ppda/privacy.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;
using Eigen::placeholders::all;

constexpr int64_t most_clients_with_pairs = 100'000;  // every pair is considered

bool is_blind(const Record& settings) { return settings.text("protocol") == "blind"; }

bool holds_out(const Record& settings) { return !is_blind(settings) && settings.text("public_anchors") == "rows"; }

/// A binary feature is a toss of a coin, and any other is uniform over its range.
Matrix random_anchors(const FeatureTable& table, Index count, Random& random) {
  Matrix anchors(count, table.columns);
  for (Index j = 0; j < table.columns; ++j) {
    const Eigen::ArrayXd column = matrix_of(table).col(j);
    const double low = column.minCoeff();
    const double high = column.maxCoeff();
    const bool binary = (column == low || column == high).all();
    for (double& value : anchors.col(j)) value = low + (high - low) * (binary ? random.below(2) : random.uniform());
  }
  return anchors;
}

/// From rows of the table to their distances to the anchors.
using Measure = std::function<Matrix(std::span<const int>)>;

/// From `rows`, the clients of one group.
Observations observe(const parallel::Team& team, std::span<const int> rows, Index anchors, const Measure& measure,
                     const Record& settings) {
  Observations seen{std::ssize(rows), team.share(std::ssize(rows)), {}, {}, settings.real("noise")};
  rows = rows.subspan(seen.own.first, seen.own.size);
  seen.distances.resize(seen.own.size, anchors);
  constexpr Index block = 4096;
  for (Index first = 0; first < seen.own.size; first += block) {
    stop::check();
    const Index size = std::min(block, seen.own.size - first);
    seen.distances.middleRows(first, size) = measure(rows.subspan(first, size));
  }

  const double missing = settings.real("missing");
  const RandomTable noise(settings.integer("seed"), "noise");
  const RandomTable losses(settings.integer("seed"), "missing");
  for (Index j = 0; seen.noise + missing > 0 && j < anchors; ++j) {
    for (Index i = 0; i < seen.own.size; ++i) {
      seen.distances(i, j) += seen.noise * noise.uniform(rows[i], j);
      // A client that sends nothing is no client, so each keeps one.
      if (losses.uniform(rows[i], j) < missing && j != rows[i] % anchors)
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

Parameters protocol_parameters() {
  return Parameters{choice("protocol", "blind", {"blind", "paper"},
                           "blind keeps the anchors secret; paper publishes them, and is not private"),
                    {"anchors", 0,
                     "0 takes min(features + 1, 1025) if blind, else 10% of the rows, at most features - 1", 0, 20000},
                    choice("public_anchors", "rows", {"rows", "random"},
                           "paper: rows that are held out, or draws from each feature's values")} +
         privacy_parameters() + Parameters{clip_parameter()};
}

Parameters exchange_parameters() {
  return protocol_parameters() +
         Parameters{{"known_pairs", 0.0, "the share of client pairs whose distance the server knows", 0, 1},
                    {"sites", 0,
                     "deals the clients to this many sites, each of which tells the distances between its own", 0, 1e6},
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
    if (holds_out(settings)) shape.clients -= shape.anchors;
    require(shape.clients > 0, "{} anchors cannot be held out of {} rows", shape.anchors, rows);
  }
  require(shape.clients <= most_clients, "{} clients are more than the limit of {}", shape.clients, most_clients);
  // What is learned from the first clients has to serve the later ones.
  const int fewest_first = settings.real("noise") + settings.real("missing") > 0 ? 20 : 1;
  require(settings.count("newcomers") == 0 || shape.clients - settings.count("newcomers") >= fewest_first,
          "{} newcomers leave fewer than {} of the {} clients to come first", settings.count("newcomers"), fewest_first,
          shape.clients);
  const double share = settings.real("known_pairs") + (settings.count("sites") > 0 ? 1.0 / settings.count("sites") : 0);
  require(share == 0 || settings.real("epsilon") == 0,
          "known distances between rows would void the guarantee of epsilon");
  shape.pairs = std::min(share, 1.0) * std::pow(shape.clients, 2) / 2;
  require(share == 0 || (shape.pairs <= most_pairs && shape.clients <= most_clients_with_pairs),
          "{:.0f} known pairs among {} clients pass the limit of {:.0f} among {}", shape.pairs, shape.clients,
          most_pairs, most_clients_with_pairs);
  return shape;
}

Blinding Blinding::throwaway(const FeatureTable& table, const Record& settings) {
  const Secret secret = Secret::throwaway(settings.integer("seed"));
  const double norm = matrix_of(table).rowwise().norm().maxCoeff();
  return {secret, secret.derive("noise"), norm > 0 ? margin * norm : 1};
}

Messages blind_messages(int64_t anchors, int64_t features, double radius) {
  return {Frame(regular_simplex(anchors, radius)),
          {},
          {},
          false,
          std::sqrt(static_cast<double>(features) / static_cast<double>(anchors - 1))};
}

Exchange exchange(const parallel::Team& team, const FeatureTable& table, const Record& settings,
                  const Blinding& blinding) {
  const Shape shape = shape_for(table.rows, table.columns, settings);
  const Mechanism mechanism(settings, table.radius);
  Random random(settings.integer("seed"), "anchors");
  std::vector<int> rows = holds_out(settings) ? random.permutation(table.rows) : indices_in({0, table.rows});
  Matrix anchors;
  std::optional<Placement> placement;
  if (is_blind(settings)) {
    anchors = regular_simplex(shape.anchors, blinding.radius);
    placement.emplace(blinding.anchors, shape.dimension, shape.anchors - 1, blinding.radius);
  } else {
    anchors = holds_out(settings) ? Matrix(matrix_of(table)(std::span(rows).last(shape.anchors), all))
                                  : random_anchors(table, shape.anchors, random);
  }
  rows.resize(shape.clients);
  std::ranges::sort(rows);

  const Stopwatch watch;
  Messages messages =
      placement ? blind_messages(shape.anchors, shape.dimension, blinding.radius) : Messages{Frame(anchors), {}, {}};
  const double frame_seconds = watch.seconds();
  const Measure measure = [&](std::span<const int> some) {
    Matrix values = matrix_of(table)(some, all);
    mechanism.apply(values, some, blinding.noise);
    return anchor_distances(placement ? placement->in_frame(values) : values, anchors);
  };
  const auto first = std::span(rows).first(shape.clients - settings.integer("newcomers"));
  messages.first = observe(team, first, shape.anchors, measure, settings);
  messages.later = observe(team, std::span(rows).subspan(first.size()), shape.anchors, measure, settings);
  messages.first.pairs = known_pairs(table, first, messages.first.own, settings);
  return {std::move(rows), std::move(messages), std::move(placement), frame_seconds};
}

}  // namespace graphveil::ppda
