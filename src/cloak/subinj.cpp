// SubInj (GraphCloak, Algorithm 2): each class has a random trigger graph, whose edges and labels replace those
// among random nodes of each of its graphs. `subinj` ignores the budget, as the paper does; `subinj-budget` places
// the trigger node by node, and stops before the node that would pass it.
#include <algorithm>
#include <limits>

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/random.hpp"
#include "graphveil/graph/features.hpp"

namespace graphveil::cloak {
namespace {

Parameters trigger_parameters() {
  return {{"trigger_nodes", 5, "subinj: nodes in a class's trigger", 1, 1000},
          {"trigger_density", 0.6, "subinj: chance of each edge in a trigger", 0, 1}};
}

Graph draw_trigger(const Request& request, const Encoding& labels, Random& random) {
  const int nodes = request.settings.count("trigger_nodes");
  const double density = request.settings.real("trigger_density");
  Graph trigger;
  std::vector<Pair> edges;
  for (int high = 0; high < nodes; ++high) {
    for (size_t column = 0; column < labels.columns(); ++column)
      trigger.tags.push_back(labels.values_of(column)[random.below(labels.values_of(column).size())]);
    for (int low = 0; low < high; ++low) {
      if (random.uniform() < density) edges.push_back({low, high});
    }
  }
  trigger.connect(nodes, std::move(edges));
  return trigger;
}

/// Equal triggers would mark nothing, so a repeat is drawn again, unless there are too few to go round.
std::vector<Graph> draw_triggers(const Request& request) {
  constexpr int most_draws = 100;
  const auto labels = request.graphs[0]->tags.empty() ? Encoding{} : Encoding::fit(request.graphs);
  Random random(request.seed(), "triggers");
  std::vector<Graph> triggers;
  while (std::ssize(triggers) < request.classes) {
    Graph trigger = draw_trigger(request, labels, random);
    for (int draws = 1; draws < most_draws && std::ranges::count(triggers, trigger) > 0; ++draws) {
      trigger = draw_trigger(request, labels, random);
    }
    triggers.push_back(std::move(trigger));
  }
  return triggers;
}

Edits inject(const Graph& graph, const Graph& trigger, size_t budget, Random random) {
  const std::vector<int> place = random.permutation(graph.nodes());
  Edits edits;
  for (int node = 0; node < std::min(graph.nodes(), trigger.nodes()); ++node) {
    Edits grown = edits;
    const int columns = static_cast<int>(graph.tags.size()) / graph.nodes();
    for (int column = 0; column < columns; ++column) {
      const Relabel relabel{place[node] * columns + column, trigger.tags[node * columns + column]};
      if (graph.tags[relabel.cell] != relabel.tag) grown.relabels.push_back(relabel);
    }
    for (int earlier = 0; earlier < node; ++earlier) {
      const Pair pair = Pair::of(place[earlier], place[node]);
      if (graph.has_edge(pair) != trigger.has_edge({earlier, node})) grown.flips.push_back(pair);
    }
    if (grown.flips.size() + grown.relabels.size() > budget) break;
    edits = std::move(grown);
  }
  return edits;
}

Cloak injecting(bool within_budget) {
  return {
      .parameters = [=] { return within_budget ? budget_parameters() + trigger_parameters() : trigger_parameters(); },
      .craft =
          [=](const Request& request) {
            const std::vector<Graph> triggers = draw_triggers(request);
            std::vector<Edits> all(request.graphs.size());
            for (size_t index = 0; index < all.size(); ++index) {
              const Graph& graph = *request.graphs[index];
              const int budget = within_budget ? request.budget(index) : std::numeric_limits<int>::max();
              all[index] =
                  inject(graph, triggers[graph.label], budget, Random(request.seed(), "trigger places", index));
            }
            return all;
          }};
}

const bool registered = Cloaks::add("subinj", injecting(false)) && Cloaks::add("subinj-budget", injecting(true));

}  // namespace
}  // namespace graphveil::cloak
