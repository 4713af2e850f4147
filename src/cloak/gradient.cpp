#include "graphveil/cloak/gradient.hpp"

namespace graphveil::cloak {

std::vector<Pair> best_flips(gnn::Learner& model, const Graph& graph, int budget, Aim aim) {
  const std::vector<float> gradient = model.backend().sensitivity(model.prepare_by_node(graph), {.pairs = true}).pairs;
  const size_t nodes = graph.nodes();
  Best<Pair> best(budget);
  const auto direction = static_cast<float>(aim);
  std::vector<float> change(nodes, direction);  // of a pair's weight when it is flipped, times the direction
  for (int low = 0; low < graph.nodes(); ++low) {
    for (const int other : graph.around(low)) change[other] = -direction;
    for (int high = low + 1; high < graph.nodes(); ++high)
      best.offer(change[high] * (gradient[low * nodes + high] + gradient[high * nodes + low]), {low, high});
    for (const int other : graph.around(low)) change[other] = direction;
  }
  return std::move(best).items();
}

Parameters descent_parameters() {
  return {{"pgd_steps", 4, "steps along the features' gradient on each visit to a graph", 1, 1e4},
          {"pgd_step_size", 0.025, "length of such a step; for an attribute, in standard deviations", 0, 10},
          {"attribute_radius", 0.1, "the most that an attribute may move, in standard deviations", 0, 10}};
}

Descent::Descent(const GraphViews& graphs, const Record& settings, Aim aim)
    : ranges_(attribute_ranges(graphs)),
      steps_(settings.count("pgd_steps")),
      step_(static_cast<float>(aim) * static_cast<float>(settings.real("pgd_step_size"))),
      radius_(static_cast<float>(settings.real("attribute_radius"))) {}

Descent::Result Descent::operator()(gnn::Learner& model, const Graph& graph) const {
  // Nodes that share a row have equal gradients, and so stay equal. Finding them pays in dense graphs.
  const bool merge = graph.edges() > 3 * graph.nodes();
  Result result{merge ? model.prepare(graph) : model.prepare_by_node(graph), {}};
  gnn::make_dense(result.sample, model.encoding().width);
  std::vector<float>& features = result.sample.features;
  for (int step = 0; step < steps_; ++step) {
    std::vector<float> gradient = model.backend().sensitivity(result.sample, {.features = true}).features;
    const auto move = [length = step_](float slope) {
      return length * static_cast<float>(int{slope > 0} - int{slope < 0});
    };
    if (ranges_.empty())
      std::ranges::transform(features, gradient, features.begin(),
                             [&](float value, float slope) { return value + move(slope); });
    for (size_t i = 0; i < graph.attributes.size(); ++i) {
      const auto [least, most, deviation, mean] = ranges_[i % ranges_.size()];
      const float start = graph.attributes[i];
      const float inside = std::clamp(features[i] + deviation * move(gradient[i]), start - radius_ * deviation,
                                      start + radius_ * deviation);
      if (inside >= least && inside <= most) features[i] = inside;  // clamping would pile values up at the ends
    }
    if (step == 0) result.first_gradient = std::move(gradient);
  }
  return result;
}

}  // namespace graphveil::cloak
