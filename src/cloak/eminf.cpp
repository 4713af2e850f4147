// EMinF: signed gradient descent on relaxed one-hot features, then a label drawn for each node from their softmax.
// Of the nodes whose label changed, the budget goes to those that lower the loss most, to first order.
// Continuous attributes just keep the result of the descent.
#include <algorithm>
#include <numeric>

#include "graphveil/cloak/gradient.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::cloak {
namespace {

Parameters parameters() {
  return source_parameters() + descent_parameters() +
         Parameters{{"temperature", 5.0, "eminf: labels are drawn from softmax(temperature * x)", 0, 1e3}};
}

/// Turns each column's part of each row into the running sums of exp(temperature * x), up to a factor.
void accumulate_chances(std::span<float> features, const Encoding& encoding, float temperature) {
  const auto for_each_part = [&](const auto& visit) {
    for (size_t first = 0; first < features.size(); first += encoding.width) {
      for (size_t column = 0; column < encoding.columns(); ++column)
        visit(features.subspan(first + encoding.starts[column], encoding.values_of(column).size()));
    }
  };
  for_each_part([&](std::span<float> values) {
    float top = values[0];
#pragma omp simd reduction(max : top)
    for (size_t i = 1; i < values.size(); ++i) top = std::max(top, values[i]);
    for (float& value : values) value = temperature * (value - top);
  });
  gnn::exponentiate(features);
  for_each_part([](std::span<float> values) { std::partial_sum(values.begin(), values.end(), values.begin()); });
}

/// `draws` has a uniform number for each cell of the graph's labels.
Edits relabel(const Graph& graph, int budget, const Encoding& encoding, Descent::Result moved, float temperature,
              std::span<const float> draws) {
  accumulate_chances(moved.sample.features, encoding, temperature);
  const std::vector<int> tokens = encoding.tokens(graph);
  Best<Relabel> best(budget);
  for (size_t cell = 0; cell < tokens.size(); ++cell) {
    const size_t row = moved.sample.row_of_node[cell / encoding.columns()];
    const size_t column = cell % encoding.columns();
    const float* sums = &moved.sample.features[row * encoding.width];
    const float* last = sums + encoding.starts[column + 1] - 1;
    const auto token = std::upper_bound(sums + encoding.starts[column], last, draws[cell] * *last) - sums;
    const float* gradient = &moved.first_gradient[row * encoding.width];
    best.offer((gradient[tokens[cell]] - gradient[token]) / moved.sample.members[row],
               {static_cast<int>(cell), encoding.vocabulary[token]});
  }
  return {.relabels = std::move(best).items()};
}

std::vector<Edits> craft(const Request& request) {
  const Descent descent(request.graphs, request.settings, Aim::lower_loss);
  const Budget allowed = budget_from(request.settings);
  const auto temperature = static_cast<float>(request.settings.real("temperature"));
  Random random(request.seed(), "eminf");
  return craft_with_source(request, [&](gnn::Learner& source, std::span<const int> graphs) {
    std::vector<std::vector<float>> draws(graphs.size());
    for (size_t i = 0; i < graphs.size(); ++i) {
      const Graph& graph = *request.graphs[graphs[i]];
      if (allowed.of(graph) > 0) draws[i].resize(graph.nodes() * source.encoding().columns());
      for (float& draw : draws[i]) draw = static_cast<float>(random.uniform());
    }
    return threads::map(graphs.size(), [&](size_t i) {
      const Graph& graph = *request.graphs[graphs[i]];
      if (!graph.attributes.empty()) return Edits{.attributes = descent(source, graph).sample.features};
      if (draws[i].empty()) return Edits{};
      return relabel(graph, allowed.of(graph), source.encoding(), descent(source, graph), temperature, draws[i]);
    });
  });
}

const bool registered = Cloaks::add("eminf", {.parameters = parameters, .craft = craft, .needs_node_features = true});

}  // namespace
}  // namespace graphveil::cloak
