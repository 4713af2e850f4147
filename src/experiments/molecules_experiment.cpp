// The experiment `molecules`: a cloak is crafted for one label, and victims learn that one and another.
#include "experiments/cloak_steps.hpp"
#include "experiments/summary.hpp"
#include "graphveil/defence/defence.hpp"

namespace graphveil::experiments {
namespace {

constexpr std::array kept = {"accuracy", "balanced_accuracy", "majority_rate", "train_seconds"};

Parameters parameters() {
  return cloak_parameters() +
         Parameters{
             {"other_label", "", "the label that is not cloaked; without it and label, the paper's rule picks both"},
             choice("atoms", "detailed", {"detailed", "element"},
                    "detailed adds degree, hydrogens, charge, hybridisation and aromaticity to the element")} +
         defence::parameters();
}

Record metrics() {
  Record all = {{"molecules", 0}};
  for (const std::string prefix : {"", "other_"}) {
    for (const char* name : kept) all.set(prefix + name, 0.0);
  }
  all.set("craft_seconds", 0.0);
  return all;
}

sweep::Recipe plan(Record& cell, const fs::path& data_folder) {
  CloakPlan steps(cell, data_folder);
  steps.add_training("train");
  steps.add_training("train other");
  return steps.recipe;
}

sweep::Outcome run(const sweep::Context& context) {
  if (context.stage == "craft") return run_craft(context);
  const Study& study = study_for(context);
  const bool other = context.stage == "train other";
  GraphSet set = study.set;
  Release release = release_for(context);
  std::vector<Graph> released;
  if (other) {
    for (size_t i = 0; i < set.graphs.size(); ++i) set.graphs[i].label = study.other_labels[i];
    released.reserve(release.released.size());
    for (const int index : release.split.released()) {
      const Graph*& graph = release.released[released.size()];
      released.emplace_back(*graph).label = study.other_labels[index];
      graph = &released.back();
    }
  }
  const Record trained = train_on(set, release, context.settings);
  Record measured = {{"molecules", std::ssize(set.graphs)}};
  for (const std::string name : kept) measured.set(other ? "other_" + name : name, trained.at(name));
  return last_outcome(context, measured);
}

std::string summary(const store::Table& table) {
  return "Balanced accuracy on the cloaked label and on the other (mean over seeds):\n" +
         summarise(table, parameters(), {"balanced_accuracy", "other_balanced_accuracy"});
}

const bool registered = sweep::Experiments::add("molecules", {parameters, metrics, plan, run, summary});

}  // namespace
}  // namespace graphveil::experiments
