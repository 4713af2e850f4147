#include <algorithm>
#include <map>

#include "experiments/cloak_steps.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/defence/defence.hpp"
#include "graphveil/experiments/cloak.hpp"
#include "graphveil/gnn/device.hpp"
#include "graphveil/gnn/victim.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/graph/tu.hpp"
#include "graphveil/io/molecules.hpp"
#include "graphveil/sweep/job.hpp"

namespace graphveil::experiments {
namespace {

void write_release(const GraphSet& set, const Release& release, const fs::path& folder) {
  require(!fs::exists(folder), "{} exists already", folder.string());
  fs::create_directories(folder);
  try {
    write_tu(set.with(release.released), folder / "released");
    write_tu(set.with(set.views(release.split.test)), folder / "test");
  } catch (const std::exception&) {
    fs::remove_all(folder);
    throw;
  }
}

/// A cell of the one cloak and poison rate that the selection picks.
const sweep::Cell& select_cloak(const sweep::Manifest& manifest, const std::string& text) {
  const Parameters parameters = sweep::Experiments::get("cloak").parameters();
  const auto selection = sweep::parse_selection(text, parameters);
  if (!selection) sweep::refuse_selection(text, parameters);
  std::map<std::pair<store::Digest, double>, const sweep::Cell*> cloaks;
  for (const sweep::Cell& cell : manifest.cells) {
    if (manifest.schemas[cell.schema].experiment != "cloak" || cell.parts.size() == 1) continue;
    const Record settings = manifest.settings_of(cell);
    if (sweep::matches(*selection, settings))
      cloaks.try_emplace({cell.parts[0].task, settings.real("poison_rate")}, &cell);
  }
  require(!cloaks.empty(), "no cloaked cell has {}", text);
  const sweep::Cell& first = *cloaks.begin()->second;
  require(cloaks.size() == 1, "{} cloaks have {}; name more keys to tell '{}' from '{}'", cloaks.size(), text,
          manifest.describe(first), manifest.describe(*cloaks.rbegin()->second));
  return first;
}

}  // namespace

Parameters training_parameters() {
  return defence::parameters() + Parameters{features_parameter(), gnn::device_parameter()} + io::molecule_parameters();
}

Record train(GraphSet graphs, std::optional<GraphSet> test, const Record& settings) {
  choose_features(graphs, settings.text("features"));
  if (test) {
    located("the test set", [&] { choose_features(*test, settings.text("features")); });
    require(test->tag_columns == graphs.tag_columns && test->attribute_columns == graphs.attribute_columns,
            "the two sets have different node features; --features degree uses none of them");
    unify_classes(graphs, *test);
  }
  const Split split = stratified_split(graphs, settings.integer("seed"), !test);
  return defence::train_victim({graphs.views(split.train), graphs.views(split.validation),
                                test ? test->views() : graphs.views(split.test), graphs.classes()},
                               settings);
}

void write_split(const GraphSet& set, int64_t seed, const fs::path& folder) {
  write_release(set, Release(set, seed), folder);
}

std::string export_cloak(const sweep::Folder& sweep, const std::string& selection, const fs::path& data_folder,
                         const fs::path& folder) {
  const sweep::Manifest manifest = sweep.manifest();
  const sweep::Cell& cell = select_cloak(manifest, selection);
  const sweep::Ledger ledger(sweep.state());
  const sweep::Entry* crafted = ledger.find(cell.parts[0].task);
  if (crafted == nullptr || crafted->event != sweep::Event::done) refuse("that cloak has not been crafted");
  const std::optional<std::string> cloak = ledger.artefact(*crafted);
  if (!cloak) refuse("the stored cloak is damaged; `sweep --redo {}` crafts it again", selection);

  Record settings = settings_for(io::molecule_parameters());
  settings.set_all(manifest.settings_of(cell));
  const auto [set, hash, others, names] = load_study(settings, data_folder, false);
  require(hash == manifest.data[cell.data].hash, "the data set {} has changed since the cloak was crafted",
          settings.text("dataset"));
  write_release(set, Release(set, settings.integer("seed"), *cloak, settings.real("poison_rate")), folder);
  return manifest.describe(cell);
}

}  // namespace graphveil::experiments
