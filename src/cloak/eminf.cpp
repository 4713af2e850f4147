// EMinF: signed gradient descent on relaxed one-hot features, then a label drawn for each node from their softmax.
// Of the nodes whose label changed, the budget goes to those that lower the loss most, to first order.
// Continuous attributes just keep the result of the descent.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/cloak/gradient.hpp"

namespace graphveil::cloak {
namespace {

Parameters parameters() {
  return source_parameters() + descent_parameters() +
         Parameters{{"temperature", 5.0, "eminf: labels are drawn from softmax(temperature * x)", 0, 1e3}};
}

/// An index drawn with probability softmax(temperature * values). Overwrites `values`.
int draw(std::span<float> values, float temperature, Random& random) {
  const float top = std::ranges::max(values);
  float total = 0;
  for (float& value : values) value = total += std::exp(temperature * (value - top));
  const auto drawn = std::ranges::upper_bound(values, static_cast<float>(random.uniform()) * total);
  return static_cast<int>(std::min(drawn, values.end() - 1) - values.begin());
}

Edits relabel(const Graph& graph, int budget, const Encoding& encoding, Descent::Result moved, float temperature,
              Random& random) {
  const std::vector<int> tokens = encoding.tokens(graph);
  Best<Relabel> best(budget);
  for (size_t cell = 0; cell < tokens.size(); ++cell) {
    const size_t row = cell / encoding.columns() * encoding.width;
    const size_t column = cell % encoding.columns();
    const int start = encoding.starts[column];
    const int token =
        start + draw(std::span(moved.sample.features).subspan(row + start, encoding.values_of(column).size()),
                     temperature, random);
    best.offer(moved.first_gradient[row + tokens[cell]] - moved.first_gradient[row + token],
               {static_cast<int>(cell), encoding.vocabulary[token]});
  }
  return {.relabels = std::move(best).items()};
}

std::vector<Edits> craft(const Request& request) {
  const Descent descent(request.graphs, request.settings, Aim::lower_loss);
  const auto temperature = static_cast<float>(request.settings.real("temperature"));
  Random random(request.seed(), "eminf");
  return craft_with_source(request, [&](gnn::Learner& source, const Graph& graph, int budget) {
    if (!graph.attributes.empty()) return Edits{.attributes = descent(source, graph).sample.features};
    return budget > 0 ? relabel(graph, budget, source.encoding(), descent(source, graph), temperature, random)
                      : Edits{};
  });
}

const bool registered = Cloaks::add("eminf", {.parameters = parameters, .craft = craft, .needs_node_features = true});

}  // namespace
}  // namespace graphveil::cloak
