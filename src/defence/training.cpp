// Defences that change how the victim is trained.
#include <algorithm>
#include <bit>

#include "graphveil/defence/defence.hpp"

namespace graphveil::defence {
namespace {

Parameters drop_parameters() {
  return {{"drop_rate", 0.2, "drop-edges: the chance that a training step lacks an edge", 0, 1}};
}

/// Degree features are those of what is left.
Record drop_edges(gnn::VictimData data, const Record& settings) {
  const RandomTable draws(settings.integer("seed"), "dropped edges");
  const double rate = settings.real("drop_rate");
  data.perturbed_only = true;
  data.perturb = [&](gnn::Learner& victim, const Graph& graph, uint64_t visit) {
    Graph thinned = graph;
    int kept = 0;
    for (int node = 0; node < graph.nodes(); ++node) {
      for (const int other : graph.around(node)) {
        thinned.neighbours[kept] = other;
        kept += draws.uniform(visit, std::bit_cast<uint64_t>(Pair::of(node, other))) >= rate ? 1 : 0;
      }
      thinned.offsets[node + 1] = kept;
    }
    thinned.neighbours.resize(kept);
    return victim.prepare_by_node(thinned);
  };
  return gnn::train_victim(data, settings);
}

Record stop_on_clean(gnn::VictimData data, const Record& settings) {
  if (!data.clean.empty()) data.validation = data.clean;
  return gnn::train_victim(data, settings);
}

/// No defence but a control: what a victim that can learn nothing scores by chance.
Record shuffle_labels(const gnn::VictimData& data, const Record& settings) {
  std::vector<int> labels = labels_of(data.seen());
  Random(settings.integer("seed"), "shuffled labels").shuffle(labels);
  return train_after(data, settings, [&](Graph& graph) {
    if (labels.empty()) return;  // the test graphs, which come last
    graph.label = labels.back();
    labels.pop_back();
  });
}

const bool registered =
    Defences::add("drop-edges", {.parameters = drop_parameters, .train = drop_edges, .revision = 1}) &&
    Defences::add("clean-stop", {no_parameters, stop_on_clean}) &&
    Defences::add("shuffled-labels", {no_parameters, shuffle_labels});

}  // namespace
}  // namespace graphveil::defence
