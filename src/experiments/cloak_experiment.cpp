// The experiment `cloak`. After `craft`, the step `audit` compares the graphs, and `train` trains the victim.
#include "experiments/cloak_steps.hpp"
#include "experiments/summary.hpp"
#include "graphveil/cloak/cloak.hpp"
#include "graphveil/defence/defence.hpp"
#include "graphveil/graph/compare.hpp"

namespace graphveil::experiments {
namespace {

constexpr int audit_version = 2;

Parameters parameters() { return cloak_parameters() + defence::parameters(); }

Record metrics() {
  Record all = gnn::victim_metrics();
  all.set_all(compare_graphs({}, {}, {}));
  all.set("craft_seconds", 0.0);
  return all;
}

sweep::Recipe plan(Record& cell, const fs::path& data_folder) {
  static const Parameters budget = cloak::budget_parameters();
  CloakPlan steps(cell, data_folder);
  if (steps.is_cloaked()) steps.add("audit", audit_version, select(cell, budget), 1e-7 * steps.edges);
  steps.add_training("train");
  return steps.recipe;
}

sweep::Outcome run(const sweep::Context& context) {
  if (context.stage == "craft") return run_craft(context);
  const Release release = release_for(context);
  if (context.stage == "audit") {
    return {compare_graphs(release.poisoned_of(release.original), release.poisoned_of(release.released),
                           cloak::budget_from(context.settings))};
  }
  Record measured = train_on(study_for(context).set, release, context.settings);
  if (context.input.empty()) measured.set_all(compare_graphs(release.original, release.original, {0, 0}));
  return last_outcome(context, measured);
}

std::string summary(const store::Table& table) {
  return "Balanced accuracy on clean test graphs, by what the victim was trained on (mean over seeds):\n" +
         summarise(table, parameters(), {"balanced_accuracy"}, "method");
}

const bool registered = sweep::Experiments::add("cloak", {parameters, metrics, plan, run, summary});

}  // namespace
}  // namespace graphveil::experiments
