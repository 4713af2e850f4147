#pragma once

#include "graphveil/core/parameter.hpp"
#include "graphveil/graph/graph.hpp"

namespace graphveil::gnn {

struct VictimData {
  GraphViews train, validation, test;
  int classes = 2;
};

Parameters victim_parameters();

/// The names and types of what `train_victim` returns.
Record victim_metrics();

/// Trains a network by the GraphCloak paper's protocol, keeps the weights with the lowest validation loss, and
/// scores them on the test graphs.
Record train_victim(const VictimData& data, const Record& settings);

}  // namespace graphveil::gnn
