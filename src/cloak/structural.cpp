// EMinS flips the pairs that most lower the source model's loss, to first order, and EMaxS those that most raise it.
#include "graphveil/cloak/gradient.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::cloak {
namespace {

std::vector<Edits> craft(const Request& request, Aim aim) {
  const Budget allowed = budget_from(request.settings);
  return craft_with_source(request, [&](gnn::Learner& source, std::span<const int> graphs) {
    return threads::map(graphs.size(), [&](size_t i) {
      const Graph& graph = *request.graphs[graphs[i]];
      const int budget = allowed.of(graph);
      return budget > 0 ? Edits{.flips = best_flips(source, graph, budget, aim)} : Edits{};
    });
  });
}

Cloak moving_loss(Aim aim) {
  return {.parameters = source_parameters,
          .craft = [aim](const Request& request) { return craft(request, aim); },
          .needs_pair_gradients = true};
}

const bool registered =
    Cloaks::add("emins", moving_loss(Aim::lower_loss)) && Cloaks::add("emaxs", moving_loss(Aim::raise_loss));

}  // namespace
}  // namespace graphveil::cloak
