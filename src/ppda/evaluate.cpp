#include "graphveil/ppda/evaluate.hpp"

#include <petscversion.h>
#include <slepcversion.h>

#include <algorithm>
#include <limits>

#include "graphveil/cluster/clr.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/core/metrics.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/ppda/anchors.hpp"
#include "graphveil/ppda/measures.hpp"
#include "graphveil/ppda/smacof.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

constexpr double absent = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t most_clients = 200000;  // neighbour search and the measures take quadratic time

bool is_blind(const Record& settings) { return settings.text("protocol") == "blind"; }

/// The clients' rows, and what the server gets to know.
struct Exchange {
  Matrix clients;
  std::vector<int> labels;
  Matrix anchors;  ///< In the server's own coordinates.
  Matrix distances;
};

Exchange exchange(const FeatureTable& table, const Shape& shape, const Record& settings) {
  const Eigen::Map<const RowMajor> rows(table.values.data(), table.rows, table.columns);
  Random random(settings.integer("seed"), "anchors");
  Exchange result;
  if (is_blind(settings)) {
    result.clients = rows;
    result.labels = table.labels;
    const Matrix secret = secret_simplex(shape.anchors, shape.dimension, 2 * rows.rowwise().norm().maxCoeff(), random);
    result.distances = anchor_distances(result.clients, secret);
    result.anchors = frame_from_distances(anchor_distances(secret, secret));
    return result;
  }
  std::vector<int> order = random.permutation(table.rows);
  result.anchors = rows(std::span(order).last(shape.anchors), Eigen::placeholders::all);
  order.resize(shape.clients);
  std::ranges::sort(order);
  result.clients = rows(order, Eigen::placeholders::all);
  if (!table.labels.empty()) {
    for (const int row : order) result.labels.push_back(table.labels[row]);
  }
  result.distances = anchor_distances(result.clients, result.anchors);
  return result;
}

Points embed(parallel::Team& team, const Frame& frame, const Matrix& distances, const Projection& projection,
             const Shape& shape, const Record& settings, const Checkpoint& checkpoint, Record& metrics) {
  // Too few secret anchors make a random projection, which shortens every distance by a known factor.
  const double stretch =
      is_blind(settings) ? std::sqrt(static_cast<double>(shape.dimension) / static_cast<double>(frame.rank())) : 1;
  if (settings.text("solver") == "exact") {
    const double cosine = residual_cosine(frame);
    metrics.set("residual_cosine", cosine);
    return exact_embedding({stretch * projection.inside, projection.outside}, cosine);
  }

  Matrix wanted = distances;
  if (is_blind(settings) && frame.rank() < shape.dimension) {  // the part outside the span is dropped, as above
    wanted = squared_distances(projection.inside * frame.svd.right.transpose(), frame.anchors).cwiseSqrt();
  }
  Random random(settings.integer("seed"), "start");
  const Matrix start =
      settings.text("start") == "paper" ? paper_start(frame, wanted, random) : exact_start(frame, projection, random);
  const auto [first, size] = team.share(shape.clients);
  const SmacofResult result = smacof(team, frame, wanted.middleRows(first, size), start.middleRows(first, size),
                                     {settings.integer("iterations"), settings.real("tolerance")}, checkpoint);
  metrics.set("iterations_run", result.iterations);
  metrics.set("stress", result.stress);
  return Points(stretch * gather_rows(team, result.own));
}

}  // namespace

Parameters evaluation_parameters() {
  return {
      choice("protocol", "blind", {"blind", "paper"},
             "blind keeps the anchors secret; paper publishes held-out rows as anchors, and is not private"),
      choice("solver", "exact", {"exact", "smacof"}, "how the server places the clients"),
      {"anchors", 0, "0 takes min(features + 1, 1025) if blind, else 10% of the rows, at most features - 1", 0, 20000},
      choice("start", "exact", {"exact", "paper"},
             "smacof: from the exact solver's result, or at random as in the paper"),
      {"iterations", 5000, "smacof: most iterations", 1, 1e12},
      {"tolerance", 1e-4, "smacof: stop when an iteration lowers the stress by less than this share; 0 never does", 0,
       1},
      {"neighbours", 10, "neighbours of each client in the graph and in the F-score", 1, 1000},
      {"clusters", 0, "0 takes the number of labels, and does not cluster a table without labels", 0, 1000},
      seed_parameter()};
}

Record evaluation_metrics() {
  return {{"relative_error", absent}, {"f_score", absent},        {"nmi", absent},        {"ari", absent},
          {"nonprivate_nmi", absent}, {"nonprivate_ari", absent}, {"agreement", absent},  {"exposure", absent},
          {"clients_used", 0},        {"anchors_used", 0},        {"clusters_found", 0},  {"residual_cosine", absent},
          {"iterations_run", 0},      {"stress", absent},         {"embed_seconds", 0.0}, {"cluster_seconds", 0.0}};
}

Shape shape_for(int64_t rows, int64_t columns, int classes, const Record& settings) {
  Shape shape{rows, settings.integer("anchors"), columns,
              settings.count("clusters") > 0 ? settings.count("clusters") : classes};
  if (is_blind(settings)) {
    if (shape.anchors == 0) shape.anchors = std::min<int64_t>(columns + 1, 1025);
    require(shape.anchors >= 2 && shape.anchors <= columns + 1,
            "the blind protocol takes 2 to {} anchors for {} features, not {}", columns + 1, columns, shape.anchors);
  } else {
    if (shape.anchors == 0) shape.anchors = std::max<int64_t>(std::min(rows / 10, columns - 1), 1);
    require(shape.anchors < rows, "{} anchors cannot be held out of {} rows", shape.anchors, rows);
    shape.clients -= shape.anchors;
  }
  const int neighbours = settings.count("neighbours");
  require(shape.clients >= neighbours + 2, "{} neighbours need at least {} clients, and there are {}", neighbours,
          neighbours + 2, shape.clients);
  require(shape.clients <= most_clients, "{} clients are more than the limit of {}", shape.clients, most_clients);
  require(2 * shape.clusters <= shape.clients && shape.clusters <= 1000,
          "{} clusters are too many for {} clients (is the label column the right one?)", shape.clusters,
          shape.clients);
  return shape;
}

Record evaluate(parallel::Team& team, const FeatureTable& table, const Record& settings, const Checkpoint& checkpoint) {
  const Shape shape = shape_for(table.rows, table.columns, table.classes, settings);
  const Exchange data = exchange(table, shape, settings);
  require((data.clients.rowwise() - data.clients.row(0)).cwiseAbs().maxCoeff() > 0, "all the clients' rows are equal");
  Record metrics = evaluation_metrics();
  metrics.set("clients_used", shape.clients);
  metrics.set("anchors_used", shape.anchors);

  const Stopwatch embedding;
  const Frame frame(data.anchors);
  const Projection projection = project(frame, data.distances);
  const Points estimate = embed(team, frame, data.distances, projection, shape, settings, checkpoint, metrics);
  metrics.set("embed_seconds", embedding.seconds());

  const Stopwatch clustering;
  const int neighbours = settings.count("neighbours");
  const auto clusters = static_cast<int>(shape.clusters);
  const Neighbours found = nearest_neighbours(team, estimate, neighbours + 1);
  const cluster::Labelling groups = clusters > 0 ? cluster::clr(team, estimate, found, clusters) : cluster::Labelling{};
  metrics.set("cluster_seconds", clustering.seconds());
  metrics.set("clusters_found", groups.count);

  const Points truth(data.clients);
  const Neighbours true_neighbours = nearest_neighbours(team, truth, neighbours + 1);
  metrics.set("relative_error", relative_error(team, truth, estimate));
  metrics.set("f_score", f_score(truth, true_neighbours, found, neighbours));
  if (clusters > 0) {
    const cluster::Labelling pooled = cluster::clr(team, truth, true_neighbours, clusters);
    metrics.set("agreement", adjusted_rand_index(pooled.labels, groups.labels));
    if (!data.labels.empty()) {
      metrics.set("nmi", normalised_mutual_information(data.labels, groups.labels));
      metrics.set("ari", adjusted_rand_index(data.labels, groups.labels));
      metrics.set("nonprivate_nmi", normalised_mutual_information(data.labels, pooled.labels));
      metrics.set("nonprivate_ari", adjusted_rand_index(data.labels, pooled.labels));
    }
  }

  // The attacks use the messages, not the solver's result: a server is free to solve exactly.
  double exposure = exposure_of_axes(data.clients, exact_embedding(projection, 1).coordinates());
  if (!is_blind(settings)) {
    exposure = std::max(exposure, exposure_of_copy(data.clients, projection.inside * frame.svd.right.transpose()));
  }
  metrics.set("exposure", exposure);
  return metrics;
}

std::string petsc_version() {
  return formatted("{}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
}
std::string slepc_version() {
  return formatted("{}.{}.{}", SLEPC_VERSION_MAJOR, SLEPC_VERSION_MINOR, SLEPC_VERSION_SUBMINOR);
}

}  // namespace graphveil::ppda
