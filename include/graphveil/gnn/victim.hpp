#pragma once

#include "graphveil/gnn/learner.hpp"

namespace graphveil::gnn {

struct VictimData {
  GraphViews train, validation, test;
  int classes = 2;
  GraphViews clean = {};  ///< The validation graphs as they were before any cloak; only for a defence that has them.

  /// If set, each batch is followed by one of what this makes of its graphs, or with `perturbed_only` replaced by it.
  /// Several threads call it at once. `visit` counts the calls at one learning rate.
  std::function<Sample(Learner&, const Graph&, uint64_t visit)> perturb = nullptr;
  bool perturbed_only = false;

  /// Training and validation graphs.
  [[nodiscard]] GraphViews seen() const;
};

Parameters victim_parameters();

/// The names and types of what `train_victim` returns.
Record victim_metrics();

/// `victim_metrics`, with those filled in that follow from the test graphs' logits.
Record test_scores(const VictimData& data, std::span<const float> logits);

/// Trains a network by the GraphCloak paper's protocol, keeps the weights with the lowest validation loss, and
/// scores them on the test graphs.
Record train_victim(const VictimData& data, const Record& settings);

}  // namespace graphveil::gnn
