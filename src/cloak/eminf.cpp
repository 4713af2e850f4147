// EMinF: signed gradient descent on relaxed one-hot features, then a label drawn for each node from their softmax.
// Of the nodes whose label changed, the budget goes to those that lower the loss most, to first order.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/cloak/source.hpp"

namespace graphveil::cloak {
namespace {

Parameters parameters() {
  return source_parameters() +
         Parameters{{"pgd_steps", 4, "eminf: descent steps on each visit to a graph", 1, 1e4},
                    {"pgd_step_size", 0.025, "eminf: length of a descent step", 0, 10},
                    {"temperature", 5.0, "eminf: labels are drawn from softmax(temperature * x)", 0, 1e3}};
}

/// An index drawn with probability softmax(temperature * values). Overwrites `values`.
int draw(std::span<float> values, float temperature, Random& random) {
  const float top = std::ranges::max(values);
  float total = 0;
  for (float& value : values) value = total += std::exp(temperature * (value - top));
  const auto drawn = std::ranges::upper_bound(values, static_cast<float>(random.uniform()) * total);
  return static_cast<int>(std::min(drawn, values.end() - 1) - values.begin());
}

Edits relabel(gnn::Learner& source, const Graph& graph, int budget, const Encoding& encoding, const Record& settings,
              Random& random) {
  gnn::Sample sample = source.prepare_by_node(graph);
  const std::vector<int> tokens = std::exchange(sample.tokens, {});
  sample.features = encoding.dense(graph);
  const auto step_size = static_cast<float>(settings.real("pgd_step_size"));
  std::vector<float> first_gradient;
  for (int step = 0; step < settings.count("pgd_steps"); ++step) {
    std::vector<float> gradient = source.backend().sensitivity(sample, {.features = true}).features;
    for (size_t i = 0; i < gradient.size(); ++i) {
      sample.features[i] -= step_size * (static_cast<float>(gradient[i] > 0) - static_cast<float>(gradient[i] < 0));
    }
    if (step == 0) first_gradient = std::move(gradient);
  }

  const auto temperature = static_cast<float>(settings.real("temperature"));
  const size_t width = encoding.width;
  Best<Relabel> best(budget);
  for (int node = 0; node < graph.nodes(); ++node) {
    const int token = draw(std::span(sample.features).subspan(node * width, width), temperature, random);
    best.offer(first_gradient[node * width + tokens[node]] - first_gradient[node * width + token],
               {node, encoding.vocabulary[token]});
  }
  return {.flips = {}, .relabels = std::move(best).items()};
}

std::vector<Edits> craft(const Request& request) {
  const Encoding encoding = Encoding::fit(request.graphs);
  Random random(request.seed(), "eminf");
  return craft_with_source(request, encoding, [&](gnn::Learner& source, const Graph& graph, int budget) {
    return relabel(source, graph, budget, encoding, request.settings, random);
  });
}

const bool registered = Cloaks::add("eminf", {.parameters = parameters, .craft = craft, .needs_node_labels = true});

}  // namespace
}  // namespace graphveil::cloak
