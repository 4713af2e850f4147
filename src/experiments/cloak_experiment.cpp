// A cloaked cell has three steps. `craft` depends on the method's own parameters alone, so all victims and poison
// rates share it. `audit` counts its edits against the budget, and `train` trains the victim. A clean cell is `train`.
#include <map>

#include "experiments/release.hpp"
#include "experiments/summary.hpp"
#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/bytes.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/experiments/cloak.hpp"
#include "graphveil/gnn/victim.hpp"
#include "graphveil/graph/features.hpp"

namespace graphveil::experiments {
namespace {

constexpr int audit_version = 1;
constexpr int train_version = 1;

Parameters parameters() {
  std::vector<std::string> methods = cloak::Cloaks::names();
  methods.insert(methods.begin(), "clean");
  Parameters all = Parameters{dataset_parameter("a TU folder or zip, the name of one, or `motifs`"),
                              choice("method", "clean", methods, "the cloak"),
                              {"poison_rate", 1.0, "the share of the released graphs that is cloaked", 0, 1}} +
                   cloak::budget_parameters() + training_parameters();
  for (const std::string& method : cloak::Cloaks::names()) all = all + cloak::Cloaks::get(method).parameters();
  return all;
}

Record audit_metrics() { return {{"edits", 0}, {"mean_edits", 0.0}, {"mean_budget", 0.0}, {"over_budget", 0.0}}; }

Record metrics() {
  Record all = gnn::victim_metrics();
  all.set_all(audit_metrics());
  all.set("craft_seconds", 0.0);
  return all;
}

/// What planning needs of a data set with one choice of features.
struct Outline {
  std::string name, hash;
  bool has_labels = false;
  double graphs = 0, nodes = 0, edges = 0, pairs = 0;
};

const Outline& outline_of(const std::string& name, const std::string& features, const fs::path& data_folder) {
  static std::map<std::array<std::string, 3>, Outline> known;
  const std::array key = {name, features, data_folder.native()};
  if (const auto found = known.find(key); found != known.end()) return found->second;
  GraphSet set = load_graphs(name, data_folder);
  Outline outline{proper_name(name, data_folder), hash_of(set)};
  located(name, [&] {
    choose_features(set, features);
    stratified_split(set, 0);
  });
  outline.has_labels = set.tag_columns > 0;
  for (const Graph& graph : set.graphs) {
    outline.graphs += 1;
    outline.nodes += graph.nodes();
    outline.edges += graph.edges();
    outline.pairs += static_cast<double>(graph.nodes()) * graph.nodes();
  }
  return known[key] = outline;
}

// The two estimates are fits to measured times, good to a factor of two or three.

double pass_seconds(const Outline& data, int64_t width, int64_t depth) {
  const double scale = static_cast<double>(width) / 32;
  return static_cast<double>(depth) * scale * (4e-8 * data.nodes * scale + 2e-9 * data.edges) + 2e-6 * data.graphs;
}

double train_seconds(const Outline& data, const Record& cell) {
  const double rates = cell.real("learning_rate") > 0 ? 1 : 3;
  const double epochs = cell.count("epochs") > 0 ? cell.count("epochs") : 110 * rates;
  return epochs * pass_seconds(data, cell.integer("width"), cell.integer("depth"));
}

double craft_seconds(const Outline& data, const Record& settings) {
  if (settings.find("craft_steps") == nullptr) return 1e-5 * data.graphs;
  const double passes = 1 + 32.0 * settings.count("craft_steps") / data.graphs;
  return passes * (4 * pass_seconds(data, settings.integer("source_width"), settings.integer("source_depth")) +
                   6e-9 * data.pairs);
}

const Parameters& parameters_of_method(const std::string& method) {
  static std::map<std::string, Parameters> known;
  if (!known.contains(method)) known[method] = cloak::Cloaks::get(method).parameters();
  return known[method];
}

sweep::Recipe plan(Record& cell, const fs::path& data_folder) {
  static const Parameters victim = gnn::victim_parameters();
  const std::string method = cell.text("method");
  const Outline& data = outline_of(cell.text("dataset"), cell.text("features"), data_folder);
  const std::string& name = data.name;
  cell.set("dataset", name);
  cell.set("edge_share", cloak::budget_from(cell).edge_share);
  const auto with_data = [&](Record settings) {
    for (const char* key : {"dataset", "features", "seed"}) settings.set(key, cell.at(key));
    return settings;
  };

  sweep::Step train{"train", train_version, with_data(select(cell, victim)), train_seconds(data, cell)};
  if (method == "clean" || cell.real("poison_rate") == 0) return {{name, data.hash}, {std::move(train)}};

  const cloak::Cloak& cloak = cloak::Cloaks::get(method);
  require(data.has_labels || !cloak.needs_node_labels,
          "{} edits node labels, and {} has none with features = \"{}\"; set features = \"frozen-degree\", or exclude "
          "these cells",
          method, name, cell.text("features"));
  sweep::Step craft{"craft", cloak.version, with_data(select(cell, parameters_of_method(method)))};
  craft.settings.set("method", method);
  if (const Value* source = craft.settings.find("source"); source != nullptr && *source == Value("victim")) {
    craft.settings.set("source", cell.at("model"));
  }
  craft.seconds = craft_seconds(data, craft.settings);

  const Record spending = {
      {"budget", cell.at("budget")}, {"edge_share", cell.at("edge_share")}, {"poison_rate", cell.at("poison_rate")}};
  sweep::Step audit{"audit", audit_version, with_data(spending), 1e-7 * data.edges, 0};
  train.settings.set("poison_rate", cell.at("poison_rate"));
  train.input = 0;
  return {{name, data.hash}, {std::move(craft), std::move(audit), std::move(train)}};
}

/// A rank keeps the data set that it used last.
const GraphSet& graphs_for(const sweep::Context& context) {
  static std::string held;
  static GraphSet set;
  const std::string& name = context.settings.text("dataset");
  if (const std::string wanted = context.data_hash + context.settings.text("features"); wanted != held) {
    held.clear();
    set = {};
    set = load_as_planned(name, context.data_hash, [&] { return load_graphs(name, context.data_folder); });
    choose_features(set, context.settings.text("features"));
    held = wanted;
  }
  return set;
}

Record audit(const Release& release, const Budget& budget) {
  int64_t edits = 0;
  double allowed = 0;
  double over = 0;
  for (const int place : release.poisoned) {
    const int spent = count_edits(*release.original[place], *release.released[place]);
    edits += spent;
    allowed += budget.of(*release.original[place]);
    over += spent > budget.of(*release.original[place]) ? 1 : 0;
  }
  const double graphs = std::max(static_cast<double>(release.poisoned.size()), 1.0);
  return {{"edits", edits},
          {"mean_edits", static_cast<double>(edits) / graphs},
          {"mean_budget", allowed / graphs},
          {"over_budget", over / graphs}};
}

sweep::Outcome run(const sweep::Context& context) {
  const Record& settings = context.settings;
  const GraphSet& set = graphs_for(context);
  const bool cloaked = !context.input.empty();
  const Release release(set, settings.integer("seed"), context.input, cloaked ? settings.real("poison_rate") : 0);
  if (context.stage == "craft") {
    const Stopwatch watch;
    const auto edits = cloak::Cloaks::get(settings.text("method")).craft({release.original, set.classes(), settings});
    return {{{"craft_seconds", watch.seconds()}}, encode(edits)};
  }
  if (context.stage == "audit") return {audit(release, cloak::budget_from(settings))};

  const auto validation = release.released.begin() + std::ssize(release.split.train);
  Record measured = gnn::train_victim({{release.released.begin(), validation},
                                       {validation, release.released.end()},
                                       set.views(release.split.test),
                                       set.classes()},
                                      settings);
  if (!cloaked) {
    measured.set_all(audit_metrics());
    measured.set("craft_seconds", 0.0);
  }
  return {measured};
}

std::string summary(const store::Table& table) {
  return "Balanced accuracy on clean test graphs, by what the victim was trained on (mean over seeds):\n" +
         summarise(table, parameters(), {"balanced_accuracy"}, "method");
}

const bool registered = sweep::Experiments::add("cloak", {parameters, metrics, plan, run, summary});

}  // namespace
}  // namespace graphveil::experiments
