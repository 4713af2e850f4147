// The experiment `detect`: does an outlier detector notice a cloak?
#include <limits>
#include <numeric>

#include "experiments/cloak_steps.hpp"
#include "experiments/summary.hpp"
#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/metrics.hpp"
#include "graphveil/detect/detector.hpp"

namespace graphveil::experiments {
namespace {

constexpr int detect_version = 1;
constexpr double mixed_rate = 0.5;

Parameters parameters() { return cloak_parameters() + detect::parameters(); }

Record metrics() {
  constexpr double absent = std::numeric_limits<double>::quiet_NaN();
  return {{"mean_score", absent}, {"auroc", absent}, {"detect_seconds", 0.0}, {"craft_seconds", 0.0}};
}

sweep::Recipe plan(Record& cell, const fs::path& data_folder) {
  static const Parameters detector = detect::parameters();
  CloakPlan steps(cell, data_folder);
  steps.add("detect", detect_version, select(cell, detector), 0.01 * cell.count("detector_steps") + 3e-5 * steps.nodes);
  return steps.recipe;
}

/// The mean score is that of the release. For the AUROC, at most half of it is cloaked.
sweep::Outcome run(const sweep::Context& context) {
  if (context.stage == "craft") return run_craft(context);
  const Stopwatch watch;
  const Release release = release_for(context);
  std::vector<double> scores = detect::score_graphs(release.released, context.settings);
  Record measured = {{"mean_score", std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size())}};

  const Release mixed = release_for(context, mixed_rate);
  if (mixed.poisoned != release.poisoned) scores = detect::score_graphs(mixed.released, context.settings);
  std::vector<int> cloaked(scores.size());
  // Without a cloak, the graphs that it would have taken show what chance gives.
  for (const int place : context.input.empty()
                             ? cloak::poisoned(scores.size(), mixed_rate, context.settings.integer("seed"))
                             : mixed.poisoned)
    cloaked[place] = 1;
  measured.set_all({{"auroc", auroc(cloaked, scores)}, {"detect_seconds", watch.seconds()}});
  return last_outcome(context, measured);
}

std::string summary(const store::Table& table) {
  return "AUROC of telling cloaked graphs from clean ones; 0.5 is chance (mean over seeds):\n" +
         summarise(table, parameters(), {"auroc"}, "method");
}

const bool registered = sweep::Experiments::add("detect", {parameters, metrics, plan, run, summary});

}  // namespace
}  // namespace graphveil::experiments
