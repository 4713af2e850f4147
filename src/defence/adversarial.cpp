// Adversarial training (GraphCloak, section V-D): each batch is learned as it is, and then as the current model finds
// it hardest.
#include "graphveil/cloak/gradient.hpp"
#include "graphveil/defence/defence.hpp"

namespace graphveil::defence {
namespace {

using cloak::Aim;

Parameters structure_parameters() {
  return {{"adversarial_budget", 0.05, "adversarial-structure: the budget of the victim's own flips", 0, 1}};
}

Record on_structure(gnn::VictimData data, const Record& settings) {
  const Budget budget{settings.real("adversarial_budget"), 2 * settings.real("adversarial_budget"), 1};
  data.perturb = [budget](gnn::Learner& victim, const Graph& graph, uint64_t /*visit*/) {
    return victim.prepare_by_node(
        edited(graph, {.flips = cloak::best_flips(victim, graph, budget.of(graph), Aim::raise_loss)}));
  };
  return gnn::train_victim(data, settings);
}

Parameters feature_parameters() {
  return {
      {"adversarial_radius", 0.1, "adversarial-features: how far the victim moves each feature, in four steps", 0, 10}};
}

Record on_features(gnn::VictimData data, const Record& settings) {
  const double radius = settings.real("adversarial_radius");
  const cloak::Descent ascent(
      data.train, {{"pgd_steps", 4}, {"pgd_step_size", radius / 4}, {"attribute_radius", radius}}, Aim::raise_loss);
  data.perturb = [&](gnn::Learner& victim, const Graph& graph, uint64_t /*visit*/) {
    return ascent(victim, graph).sample;
  };
  return gnn::train_victim(data, settings);
}

const bool registered = Defences::add("adversarial-structure", {structure_parameters, on_structure, true}) &&
                        Defences::add("adversarial-features", {feature_parameters, on_features});

}  // namespace
}  // namespace graphveil::defence
