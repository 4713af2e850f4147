#include "graphveil/detect/detector.hpp"

#include <cmath>
#include <numeric>

namespace graphveil::detect {

Parameters parameters() {
  return {choice("detector", "dominant", Detectors::names(), "the outlier detector"),
          {"detector_steps", 200, "a neural detector's training steps, each on one block of graphs", 0, 1e7},
          {"detector_width", 64, "its hidden width", 1, 4096},
          {"detector_rate", 0.004, "its learning rate", 0, 10},
          seed_parameter()};
}

std::vector<double> score_graphs(const GraphViews& graphs, const Record& settings) {
  const std::vector<double> nodes = Detectors::get(settings.text("detector")).score_nodes(graphs, settings);
  std::vector<double> means;
  for (auto first = nodes.begin(); const Graph* graph : graphs) {
    means.push_back(std::reduce(first, first + graph->nodes()) / graph->nodes());
    if (!std::isfinite(means.back())) throw std::runtime_error("the detector diverged: a score is not finite");
    first += graph->nodes();
  }
  return means;
}

}  // namespace graphveil::detect
