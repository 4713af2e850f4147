// EMinS flips the pairs that most lower the source model's loss, to first order, and EMaxS those that most raise it.
#include "graphveil/cloak/source.hpp"

namespace graphveil::cloak {
namespace {

Edits best_flips(gnn::Learner& source, const Graph& graph, int budget, float direction) {
  const std::vector<float> gradient =
      source.backend().sensitivity(source.prepare_by_node(graph), {.pairs = true}).pairs;
  const size_t nodes = graph.nodes();
  Best<Pair> best(budget);
  std::vector<float> change(nodes, 1);  // of a pair's weight, when it is flipped
  for (int low = 0; low < graph.nodes(); ++low) {
    for (const int other : graph.around(low)) change[other] = -1;
    for (int high = low + 1; high < graph.nodes(); ++high) {
      best.offer(direction * change[high] * (gradient[low * nodes + high] + gradient[high * nodes + low]), {low, high});
    }
    for (const int other : graph.around(low)) change[other] = 1;
  }
  return {.flips = std::move(best).items(), .relabels = {}};
}

Cloak moving_loss(float direction) {
  return {.parameters = source_parameters, .craft = [direction](const Request& request) {
            return craft_with_source(request, Encoding::fit(request.graphs),
                                     [direction](gnn::Learner& source, const Graph& graph, int budget) {
                                       return best_flips(source, graph, budget, direction);
                                     });
          }};
}

const bool registered = Cloaks::add("emins", moving_loss(-1)) && Cloaks::add("emaxs", moving_loss(1));

}  // namespace
}  // namespace graphveil::cloak
