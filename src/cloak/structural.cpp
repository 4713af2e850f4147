// EMinS flips the pairs that most lower the source model's loss, to first order, and EMaxS those that most raise it.
#include "graphveil/cloak/gradient.hpp"

namespace graphveil::cloak {
namespace {

Cloak moving_loss(Aim aim) {
  return {.parameters = source_parameters,
          .craft =
              [aim](const Request& request) {
                return craft_with_source(request, [aim](gnn::Learner& source, const Graph& graph, int budget) {
                  return budget > 0 ? Edits{.flips = best_flips(source, graph, budget, aim)} : Edits{};
                });
              },
          .needs_pair_gradients = true};
}

const bool registered =
    Cloaks::add("emins", moving_loss(Aim::lower_loss)) && Cloaks::add("emaxs", moving_loss(Aim::raise_loss));

}  // namespace
}  // namespace graphveil::cloak
