// The experiments `cloak-picture` and `ppda-picture`, whose rows hold what a report draws. They are tables of their
// own because every row of a table is as wide as its longest text.
#include <algorithm>
#include <cmath>

#include "experiments/cloak_steps.hpp"
#include "graphveil/experiments/ppda.hpp"
#include "graphveil/ppda/evaluate.hpp"
#include "graphveil/ppda/generators.hpp"

namespace graphveil::experiments {
namespace {

constexpr int picture_version = 1;
constexpr int legible_nodes = 24;
constexpr int most_clients = 2000;
constexpr int drawn_pairs = 1000;

void append(std::string& text, double number) { text += formatted("{}{:.7g}", text.empty() ? "" : " ", number); }

Record graph_columns(const std::string& prefix, const Graph& graph) {
  std::string labels, edges;
  for (int node = 0; node < graph.nodes(); ++node)
    append(labels, graph.tags.empty() ? 0 : graph.tags[node * (graph.tags.size() / graph.nodes())]);
  for (const auto [low, high] : graph.edge_list()) {
    append(edges, low);
    append(edges, high);
  }
  return {{prefix + "labels", labels}, {prefix + "edges", edges}};
}

Record cloak_metrics() {
  return {{"labels", ""}, {"edges", ""}, {"cloaked_labels", ""}, {"cloaked_edges", ""}, {"craft_seconds", 0.0}};
}

sweep::Recipe plan_cloak(Record& cell, const fs::path& data_folder) {
  CloakPlan steps(cell, data_folder);
  steps.add("picture", picture_version, {}, 1e-7 * steps.edges);
  return steps.recipe;
}

/// The choice of graph does not depend on the method.
sweep::Outcome run_cloak(const sweep::Context& context) {
  if (context.stage == "craft") return run_craft(context);
  const Release release = release_for(context);
  const GraphViews originals = release.poisoned.empty() ? release.original : release.poisoned_of(release.original);
  const Graph* chosen =
      std::ranges::min(originals, {}, [](const Graph* graph) { return std::abs(graph->nodes() - legible_nodes); });
  Record columns = graph_columns("", *chosen);
  columns.set_all(graph_columns(
      "cloaked_", *release.released[std::ranges::find(release.original, chosen) - release.original.begin()]));
  return last_outcome(context, columns);
}

const sweep::Experiment& ppda_experiment() { return sweep::Experiments::get("ppda"); }

Record ppda_metrics() {
  Record all = ppda::evaluation_metrics();
  for (const char* name : {"true_distances", "estimated_distances", "groups", "edges", "pooled_groups", "pooled_edges"})
    all.set(name, "");
  return all;
}

sweep::Recipe plan_ppda(Record& cell, const fs::path& data_folder) {
  sweep::Recipe recipe = ppda_experiment().plan(cell, data_folder);
  const int64_t rows = ppda::find_generator(cell.text("dataset")) != nullptr ? cell.integer("clients")
                                                                             : load_rows(cell, data_folder, false).rows;
  require(rows <= most_clients, "a picture has at most {} clients, and {} has {}", most_clients, cell.text("dataset"),
          rows);
  return recipe;
}

Record clustering_columns(parallel::Team& team, const std::string& prefix, const cluster::Clustering& clustering) {
  std::string groups, edges;
  for (const int group : clustering.groups.labels) append(groups, group);
  for (const auto& edge : cluster::whole_graph(team, clustering.graph).edges) {
    append(edges, edge.from);
    append(edges, edge.to);
  }
  return {{prefix + "groups", groups}, {prefix + "edges", edges}};
}

Record distance_columns(const numeric::Points& truth, const numeric::Points& estimate) {
  std::string true_distances, estimated_distances;
  Random random(0, "drawn pairs");
  for (int pair = 0; pair < drawn_pairs; ++pair) {
    const int first = random.below(truth.size());
    const numeric::Index second = (first + 1 + random.below(truth.size() - 1)) % truth.size();
    append(true_distances, std::sqrt(truth.squared_distance(first, second)));
    append(estimated_distances, std::sqrt(estimate.squared_distance(first, second)));
  }
  return {{"true_distances", true_distances}, {"estimated_distances", estimated_distances}};
}

sweep::Outcome run_ppda(const sweep::Context& context) {
  const Record& settings = context.settings;
  const FeatureTable& table = rows_for(context);
  Record columns;
  Record measured =
      ppda::evaluate(context.team, table, settings, context.checkpoint, [&](const ppda::Learned& learned) {
        const numeric::Points truth(ppda::matrix_of(table)(learned.rows, Eigen::placeholders::all));
        columns = distance_columns(truth, learned.points);
        columns.set_all(clustering_columns(context.team, "", learned.clustering));
        columns.set_all(
            clustering_columns(context.team, "pooled_",
                               cluster::cluster_points(context.team, truth, {settings, truth.size(), table.classes})));
      });
  measured.set_all(columns);
  return {measured};
}

const bool registered =
    sweep::Experiments::add("cloak-picture", {[] { return cloak_parameters() + Parameters{seed_parameter()}; },
                                              cloak_metrics, plan_cloak, run_cloak}) &&
    sweep::Experiments::add("ppda-picture",
                            {[] { return ppda_experiment().parameters(); }, ppda_metrics, plan_ppda, run_ppda});

}  // namespace
}  // namespace graphveil::experiments
