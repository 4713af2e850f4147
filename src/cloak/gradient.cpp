#include "graphveil/cloak/gradient.hpp"

namespace graphveil::cloak {

std::vector<Pair> best_flips(gnn::Learner& model, const Graph& graph, int budget, Aim aim) {
  std::vector<float> gains = model.backend().sensitivity(model.prepare_by_node(graph), {.pairs = true}).pairs;
  const size_t nodes = graph.nodes();
  const auto direction = static_cast<float>(aim);
  // The upper triangle becomes the gains of flips.
  std::vector<float> tops(nodes);
  for (size_t low = 0; low < nodes; ++low) {
    float* row = &gains[low * nodes];
    for (size_t high = low + 1; high < nodes; ++high) row[high] = direction * (row[high] + gains[high * nodes + low]);
    for (const int other : graph.around(static_cast<int>(low))) row[other] = -row[other];
    float top = 0;
#pragma omp simd reduction(max : top)
    for (size_t high = low + 1; high < nodes; ++high) top = std::max(top, row[high]);
    tops[low] = top;
  }
  // Nothing below the best of `budget` different rows can be chosen, which rules out most rows and pairs.
  float least = 0;
  if (budget > 0 && std::cmp_less(budget, nodes)) {
    std::vector<float> ranked = tops;
    std::ranges::nth_element(ranked, ranked.begin() + budget - 1, std::greater());
    least = ranked[budget - 1];
  }
  Best<Pair> best(budget);
  for (int low = 0; low < graph.nodes(); ++low) {
    for (int high = low + 1; tops[low] >= least && high < graph.nodes(); ++high) {
      if (const float gain = gains[low * nodes + high]; gain >= least) best.offer(gain, {low, high});
    }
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
  std::vector<float>& features = result.sample.features;
  for (int step = 0; step < steps_; ++step) {
    std::vector<float> gradient = model.backend().sensitivity(result.sample, {.features = true}).features;
    const auto move = [length = step_](float slope) {
      return length * static_cast<float>(int{slope > 0} - int{slope < 0});
    };
    gnn::make_dense(result.sample, model.encoding().width);  // not before: tokens make the first step cheaper
    const size_t relaxed = ranges_.empty() ? features.size() : 0;
#pragma omp simd
    for (size_t i = 0; i < relaxed; ++i) features[i] += move(gradient[i]);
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
