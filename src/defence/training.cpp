// Defences that change how the victim is trained.
#include <algorithm>

#include "graphveil/defence/defence.hpp"

namespace graphveil::defence {
namespace {

Parameters drop_parameters() {
  return {{"drop_rate", 0.2, "drop-edges: the chance that a training step lacks an edge", 0, 1}};
}

/// Degree features are those of what is left.
Record drop_edges(gnn::VictimData data, const Record& settings) {
  Random random(settings.integer("seed"), "dropped edges");
  const double rate = settings.real("drop_rate");
  data.perturbed_only = true;
  data.perturb = [&](gnn::Learner& victim, const Graph& graph) {
    std::vector<Pair> edges = graph.edge_list();
    std::erase_if(edges, [&](Pair /*edge*/) { return random.uniform() < rate; });
    Graph thinned{
        .offsets = {}, .neighbours = {}, .tags = graph.tags, .attributes = graph.attributes, .label = graph.label};
    thinned.connect(graph.nodes(), std::move(edges));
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

const bool registered = Defences::add("drop-edges", {drop_parameters, drop_edges}) &&
                        Defences::add("clean-stop", {no_parameters, stop_on_clean}) &&
                        Defences::add("shuffled-labels", {no_parameters, shuffle_labels});

}  // namespace
}  // namespace graphveil::defence
