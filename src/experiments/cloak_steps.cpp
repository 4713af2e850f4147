#include "experiments/cloak_steps.hpp"

#include <map>

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/bytes.hpp"
#include "graphveil/defence/defence.hpp"
#include "graphveil/experiments/label_pair.hpp"
#include "graphveil/gnn/device.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/store/digest.hpp"

namespace graphveil::experiments {
namespace {

constexpr int train_version = 2;

/// All that `load_study` reads.
Record data_settings(const Record& settings) {
  Record part;
  for (const char* key : {"dataset", "label", "other_label", "atoms", "sheet", "features"}) {
    if (const Value* value = settings.find(key)) part.set(key, *value);
  }
  return part;
}

Study load_pair(const Record& settings, const fs::path& data_folder, bool tell) {
  const fs::path path = locate_table(settings.text("dataset"), data_folder);
  return located(path.string(), [&] {
    io::Molecules molecules(path, settings,
                            settings.text("atoms") == "element" ? io::Atoms::element : io::Atoms::detailed);
    if (tell) std::ranges::for_each(molecules.remarks, note);
    const std::vector<io::BinaryLabel> labels = molecules.binary_labels();
    const auto index_of = [&](const char* key) {
      std::vector<std::string> names(labels.size());
      std::ranges::transform(labels, names.begin(), &io::BinaryLabel::name);
      const auto match = std::ranges::find(names, lower(settings.text(key)), lower);
      if (match == names.end()) throw InputError(unknown_word("label of 0 and 1", settings.text(key), names));
      return static_cast<size_t>(match - names.begin());
    };
    require(settings.text("label").empty() == settings.text("other_label").empty(),
            "give both label and other_label, or neither");
    const auto [target, other] =
        settings.text("label").empty() ? choose_pair(labels) : std::pair(index_of("label"), index_of("other_label"));
    Study study{{.graphs = {}, .class_values = {0, 1}, .tag_columns = molecules.set.tag_columns},
                "",
                {},
                {labels[target].name, labels[other].name}};
    for (const int index : balanced_sample(labels[target], labels[other])) {
      study.set.graphs.emplace_back(molecules.set.graphs[index]).label = labels[target].values[index];
      study.other_labels.push_back(labels[other].values[index]);
    }
    study.hash = store::digest_of(encode(hash_of(study.set), study.other_labels)).hex();
    return study;
  });
}

/// What planning needs of a study.
struct Outline {
  sweep::DataSet data;
  std::pair<std::string, std::string> label_names;
  bool has_features = false;
  double graphs = 0, nodes = 0, edges = 0, pairs = 0;
};

const Outline& outline_of(const Record& cell, const fs::path& data_folder) {
  static std::map<std::string, Outline> known;
  const std::string key = encode(data_settings(cell), data_folder.native());
  if (const auto found = known.find(key); found != known.end()) return found->second;
  const std::string& name = cell.text("dataset");
  const Study study = load_study(cell, data_folder, true);
  located(name, [&] { return stratified_split(study.set, 0); });
  Outline outline{{proper_name(name, data_folder), study.hash,
                   names_tu_graphs(name, data_folder) ? "" : file_hash_of(name, data_folder)},
                  study.label_names,
                  study.set.tag_columns + study.set.attribute_columns > 0};
  for (const Graph& graph : study.set.graphs) {
    outline.graphs += 1;
    outline.nodes += graph.nodes();
    outline.edges += graph.edges();
    outline.pairs += static_cast<double>(graph.nodes()) * graph.nodes();
  }
  return known[key] = outline;
}

}  // namespace

Parameters cloak_parameters() {
  std::vector<std::string> methods = cloak::Cloaks::names();
  methods.insert(methods.begin(), "clean");
  return Parameters{dataset_parameter("a TU folder or zip, a table of SMILES, the name of one, or `motifs`"),
                    choice("method", "clean", methods, "the cloak"),
                    {"poison_rate", 1.0, "the share of the released graphs that is cloaked", 0, 1},
                    features_parameter(),
                    gnn::device_parameter()} +
         cloak::all_parameters() + io::molecule_parameters();
}

Record method_settings(const Record& settings, bool has_features) {
  static std::map<std::string, Parameters> known;
  const std::string& method = settings.text("method");
  const cloak::Cloak& cloak = cloak::Cloaks::get(method);
  require(has_features || !cloak.needs_node_features,
          "{} edits node labels or attributes, and {} has none with features = \"{}\"; choose another method, or in a "
          "sweep features = \"frozen-degree\"",
          method, settings.text("dataset"), settings.text("features"));
  if (!known.contains(method)) known[method] = cloak.parameters();
  Record own = select(settings, known[method]);
  own.set("method", method);
  if (const Value* source = own.find("source"); source != nullptr && *source == Value("victim")) {
    require(settings.find("model") != nullptr, "source = victim needs a victim, and there is none here");
    own.set("source", settings.at("model"));
  }
  if (cloak.needs_pair_gradients) gnn::require_pair_gradients(own.text("source"), method);
  return own;
}

CloakPlan::CloakPlan(Record& cell, const fs::path& data_folder) : cell_(cell) {
  gnn::settle_device(cell);
  const Outline& data = outline_of(cell, data_folder);
  recipe.data = data.data;
  std::tie(graphs, nodes, edges, pairs) = std::tie(data.graphs, data.nodes, data.edges, data.pairs);
  cell.set("dataset", data.data.name);
  cell.set("edge_share", cloak::budget_from(cell).edge_share);
  if (cell.find("other_label") != nullptr)
    cell.set_all({{"label", data.label_names.first}, {"other_label", data.label_names.second}});
  if (cell.text("method") != "clean" && cell.real("poison_rate") > 0) add_craft(data.has_features);
}

Record CloakPlan::with_data(Record settings) const {
  settings.set_all(data_settings(cell_));
  settings.set("seed", cell_.at("seed"));
  return settings;
}

// The estimates are fits to measured times, good to a factor of two or three.
double CloakPlan::pass_seconds(int64_t width, int64_t depth) const {
  const double scale = static_cast<double>(width) / 32;
  return static_cast<double>(depth) * scale * (4e-8 * nodes * scale + 2e-9 * edges) + 2e-6 * graphs;
}

void CloakPlan::add_craft(bool has_features) {
  Record settings = with_data(method_settings(cell_, has_features));
  double seconds = 1e-5 * graphs + 1e-7 * edges;
  if (settings.find("veil_trials") != nullptr)
    seconds += 0.2 * settings.count("veil_trials") + 40 * pass_seconds(32, 3);
  if (settings.find("craft_steps") != nullptr) {
    const double passes = 1 + 32.0 * settings.count("craft_steps") / graphs;
    seconds =
        passes * (4 * pass_seconds(settings.integer("source_width"), settings.integer("source_depth")) + 6e-9 * pairs);
  }
  recipe.steps.push_back({.stage = "craft",
                          .version = cloak::Cloaks::get(cell_.text("method")).version,
                          .settings = std::move(settings),
                          .seconds = seconds,
                          .owner = "cloak"});
}

void CloakPlan::add(std::string stage, int version, Record settings, double seconds) {
  const bool cloaked = is_cloaked();
  if (cloaked) settings.set("poison_rate", cell_.at("poison_rate"));
  recipe.steps.push_back(
      {std::move(stage), version, with_data(std::move(settings)), seconds, cloaked ? 0 : sweep::no_input});
}

void CloakPlan::add_training(std::string stage) {
  const double rates = cell_.real("learning_rate") > 0 ? 1 : 3;
  const double epochs = cell_.count("epochs") > 0 ? cell_.count("epochs") : 110 * rates;
  const double effort = cell_.text("defence").starts_with("adversarial") ? 10 : 1;
  add(std::move(stage), train_version + 1000 * defence::Defences::get(cell_.text("defence")).revision,
      defence::used_settings(cell_), effort * epochs * pass_seconds(cell_.integer("width"), cell_.integer("depth")));
}

Study load_study(const Record& settings, const fs::path& data_folder, bool tell) {
  Study study;
  if (settings.find("other_label") != nullptr) {
    study = load_pair(settings, data_folder, tell);
  } else {
    study.set = load_graphs(settings.text("dataset"), data_folder, settings, tell);
    study.hash = hash_of(study.set);
  }
  located(settings.text("dataset"), [&] { choose_features(study.set, settings.text("features")); });
  return study;
}

const Study& study_for(const sweep::Context& context) {
  static std::string held;
  static Study study;
  if (const std::string wanted = context.data_hash + context.settings.text("features"); wanted != held) {
    held.clear();
    study = {};
    study = load_as_planned(context.settings.text("dataset"), context.data_hash,
                            [&] { return load_study(context.settings, context.data_folder, false); });
    held = wanted;
  }
  return study;
}

Release release_for(const sweep::Context& context, double most_rate) {
  const double rate = context.input.empty() ? 0 : std::min(context.settings.real("poison_rate"), most_rate);
  return {study_for(context).set, context.settings.integer("seed"), context.input, rate};
}

sweep::Outcome run_craft(const sweep::Context& context) {
  const cloak::Request request{release_for(context).original, study_for(context).set.classes(), context.settings};
  const Stopwatch watch;
  const std::vector<Edits> edits = cloak::craft(context.settings.text("method"), request);
  return {{{"craft_seconds", watch.seconds()}}, encode_edits(edits)};
}

sweep::Outcome last_outcome(const sweep::Context& context, Record measured) {
  if (context.input.empty()) measured.set("craft_seconds", 0.0);
  return {std::move(measured)};
}

Record train_on(const GraphSet& set, const Release& release, const Record& settings) {
  const auto validation = release.released.begin() + std::ssize(release.split.train);
  return defence::train_victim({{release.released.begin(), validation},
                                {validation, release.released.end()},
                                set.views(release.split.test),
                                set.classes(),
                                set.views(release.split.validation)},
                               settings);
}

}  // namespace graphveil::experiments
