#include "graphveil/ppda/evaluate.hpp"

#include <algorithm>
#include <limits>

#include "graphveil/core/error.hpp"
#include "graphveil/core/metrics.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/core/text.hpp"
#include "graphveil/numeric/petsc.hpp"
#include "graphveil/ppda/attacks.hpp"
#include "graphveil/ppda/measures.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;
using Eigen::placeholders::all;

constexpr double absent = std::numeric_limits<double>::quiet_NaN();

class Evaluation {
 public:
  Evaluation(parallel::Team& team, const FeatureTable& table, const Record& settings)
      : team_(team),
        table_(table),
        settings_(settings),
        shape_(shape_for(table.rows, table.columns, settings)),
        options_(settings, shape_.clients, table.classes),
        compare_(settings.text("compare") == "all") {}

  Record run(const Checkpoint& checkpoint, const std::function<void(const Learned&)>& keep) {
    metrics_.set_all(
        {{"clients_used", shape_.clients}, {"anchors_used", shape_.anchors}, {"neighbours_used", options_.links}});
    const cluster::Labelling groups = cluster_privately(place(checkpoint), keep);
    score(groups, "");
    if (compare_ && options_.clusters > 0) {
      const cluster::Labelling pooled = cluster::cluster_points(team_, true_points(), options_).groups;
      score(pooled, "nonprivate_");
      metrics_.set("agreement", adjusted_rand_index(pooled.labels, groups.labels));
    }
    return metrics_;
  }

 private:
  [[nodiscard]] Points true_points() const { return Points(matrix_of(table_)(rows_, all)); }

  Points place(const Checkpoint& checkpoint) {
    const Exchange data = exchange(team_, table_, settings_, Blinding::throwaway(table_, settings_));
    rows_ = data.rows;
    const auto matrix = matrix_of(table_);
    require(std::ranges::any_of(rows_, [&](int row) { return matrix.row(row) != matrix.row(rows_[0]); }),
            "all {} clients' rows are equal, so there is no graph to learn and no two clusters", rows_.size());
    metrics_.set("exposure", Sight(team_, table_, data).exposure().share);
    const Stopwatch watch;
    Points estimate = embed(team_, data.messages, settings_, checkpoint, metrics_);
    metrics_.set("embed_seconds", data.frame_seconds + watch.seconds());
    return estimate;
  }

  void measure_distances(const Points& estimate) {
    const std::vector<int> sample = own_sample(team_.share(shape_.clients), shape_.clients,
                                               shape_.clients <= most_measured ? most_measured : usual_sample);
    const Points truth = true_points();
    const Neighbours found = exact_neighbours(estimate, sample, options_.links);
    metrics_.set("relative_error", relative_error(team_, truth, estimate, sample));
    metrics_.set("f_score", recall(team_, truth, found, sample, options_.links));
  }

  cluster::Labelling cluster_privately(const Points& estimate, const std::function<void(const Learned&)>& keep) {
    if (compare_) measure_distances(estimate);
    const Stopwatch watch;
    cluster::Clustering result = cluster::cluster_points(team_, estimate, options_);
    metrics_.set_all({{"search_seconds", result.search_seconds},
                      {"cluster_seconds", watch.seconds() - result.search_seconds},
                      {"neighbour_recall", result.neighbour_recall},
                      {"clusters_found", result.groups.count},
                      {"remarks", join(result.remarks, "; ")}});
    if (keep) keep({rows_, estimate, result});
    return std::move(result.groups);
  }

  void score(const cluster::Labelling& groups, const std::string& prefix) {
    if (table_.labels.empty() || groups.count == 0) return;
    std::vector<int> labels(rows_.size());
    std::ranges::transform(rows_, labels.begin(), [&](int row) { return table_.labels[row]; });
    metrics_.set(prefix + "nmi", normalised_mutual_information(labels, groups.labels));
    metrics_.set(prefix + "ari", adjusted_rand_index(labels, groups.labels));
  }

  parallel::Team& team_;
  const FeatureTable& table_;
  const Record& settings_;
  Shape shape_;
  cluster::Options options_;
  bool compare_;
  std::vector<int> rows_;
  Record metrics_ = evaluation_metrics();
};

}  // namespace

Parameters evaluation_parameters() {
  return exchange_parameters() + embedding_parameters() + cluster::parameters() +
         Parameters{choice("compare", "all", {"all", "labels"},
                           "labels skips the comparisons with the pooled rows, and is faster"),
                    petsc_parameter()};
}

Record evaluation_metrics() {
  return {{"relative_error", absent},
          {"f_score", absent},
          {"nmi", absent},
          {"ari", absent},
          {"nonprivate_nmi", absent},
          {"nonprivate_ari", absent},
          {"agreement", absent},
          {"exposure", absent},
          {"clients_used", 0},
          {"anchors_used", 0},
          {"neighbours_used", 0},
          {"neighbour_recall", absent},
          {"clusters_found", 0},
          {"solver_used", ""},
          {"residual_cosine", absent},
          {"iterations_run", 0},
          {"stress", absent},
          {"remarks", ""},
          {"embed_seconds", 0.0},
          {"search_seconds", 0.0},
          {"cluster_seconds", 0.0}};
}

Record evaluate(parallel::Team& team, const FeatureTable& table, const Record& settings, const Checkpoint& checkpoint,
                const std::function<void(const Learned&)>& keep) {
  check_embedding(settings);
  set_petsc_options(settings.text("petsc_options"));
  return Evaluation(team, table, settings).run(checkpoint, keep);
}

std::string petsc_version() {
  return formatted("{}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
}
std::string slepc_version() {
  return formatted("{}.{}.{}", SLEPC_VERSION_MAJOR, SLEPC_VERSION_MINOR, SLEPC_VERSION_SUBMINOR);
}

}  // namespace graphveil::ppda
