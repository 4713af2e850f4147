#pragma once

#include <functional>

#include "graphveil/core/parameter.hpp"
#include "graphveil/core/registry.hpp"
#include "graphveil/graph/graph.hpp"

/// Unsupervised detectors of outlying nodes, with which an inspector might look for a cloak.
namespace graphveil::detect {

struct Detector {
  static constexpr const char* kind = "detector";

  /// Fits the graphs, after `choose_features`, and scores their nodes, graph by graph. Higher is more outlying.
  std::function<std::vector<double>(const GraphViews&, const Record& settings)> score_nodes;
};

using Detectors = Registry<Detector>;

Parameters parameters();

/// The mean over each graph's nodes, by the detector that the settings name.
std::vector<double> score_graphs(const GraphViews& graphs, const Record& settings);

}  // namespace graphveil::detect
