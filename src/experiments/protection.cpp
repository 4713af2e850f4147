#include "experiments/protection.hpp"

#include <cmath>
#include <limits>

#include "graphveil/core/threads.hpp"
#include "graphveil/gnn/victim.hpp"
#include "graphveil/graph/split.hpp"

namespace graphveil::experiments {

Protection::Protection(const GraphSet& set, int64_t seed, std::string backend)
    : set_(set), seed_(seed), backend_(std::move(backend)) {
  constexpr size_t fewest_graphs = 20;
  if (set.graphs.size() >= fewest_graphs) clean_ = train_on(set);
}

bool Protection::is_measurable() const { return clean_.signed_skill >= 0.03; }

Protection::Means Protection::train_on(const GraphSet& released) const {
  constexpr std::array models = {"gcn", "gat", "gin", "sage"};
  // About 500 test graphs in all.
  const int splits = static_cast<int>(std::clamp<size_t>(2500 / set_.graphs.size(), 1, 8));
  const std::vector<Record> victims = threads::map(models.size() * splits, [&](size_t i) {
    const int64_t seed = seed_ + static_cast<int64_t>(i % splits);
    const Split split = stratified_split(set_, seed);
    return gnn::train_victim(
        {released.views(split.train), released.views(split.validation), set_.views(split.test), set_.classes()},
        settings_for(gnn::victim_parameters(),
                     {{"model", models[i / splits]}, {"learning_rate", 0.005}, {"backend", backend_}, {"seed", seed}}));
  });
  Means all;
  for (size_t model = 0; model < models.size(); ++model) {
    double skill = 0;
    for (const Record& scores : std::span(victims).subspan(model * splits, splits)) {
      const double chance = 1.0 / scores.count("classes");
      const double weight = 1.0 / (splits * static_cast<double>(models.size()));
      skill += weight * (scores.real("balanced_accuracy") - chance);
      all.accuracy += weight * scores.real("balanced_accuracy");
      all.refitted_skill += weight * (scores.real("refitted_accuracy") - chance);
    }
    all.skill += std::abs(skill);
    all.signed_skill += skill;
  }
  return all;
}

Record Protection::of(const std::vector<Edits>& edits) const {
  constexpr double absent = std::numeric_limits<double>::quiet_NaN();
  if (!is_measurable()) return {{"retained_skill", absent}, {"recoverable_skill", absent}};
  GraphSet released = set_;
  for (size_t i = 0; i < edits.size(); ++i) released.graphs[i] = edited(set_.graphs[i], edits[i]);
  const Means cloaked = train_on(released);
  return {{"retained_skill", cloaked.skill / clean_.signed_skill},
          {"recoverable_skill",
           std::max(cloaked.refitted_skill, 0.0) / std::max(clean_.refitted_skill, clean_.signed_skill)},
          {"clean_accuracy", clean_.accuracy},
          {"cloaked_accuracy", cloaked.accuracy}};
}

}  // namespace graphveil::experiments
