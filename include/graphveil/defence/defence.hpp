#pragma once

#include "graphveil/core/registry.hpp"
#include "graphveil/gnn/victim.hpp"

/// What a victim who suspects a cloak can do about it.
namespace graphveil::defence {

struct Defence {
  static constexpr const char* kind = "defence";

  /// Beside those of `gnn::victim_parameters`.
  std::function<Parameters()> parameters;
  /// As `gnn::train_victim`.
  std::function<Record(gnn::VictimData data, const Record& settings)> train;
  bool needs_pair_gradients = false;
  /// Raise it when the results change, so that stored ones are not reused.
  int revision = 0;
};

using Defences = Registry<Defence>;

inline Parameters no_parameters() { return {}; }

/// Trains and tests on copies of the graphs, which `change` gets in turn: training, validation, and test graphs.
Record train_after(const gnn::VictimData& data, const Record& settings, const std::function<void(Graph&)>& change);

/// Those of the victim, `defence`, and those of every defence.
Parameters parameters();

/// The part of `settings` that the victim and its defence use. Refuses a defence that does not go with the model.
Record used_settings(const Record& settings);

Record train_victim(const gnn::VictimData& data, const Record& settings);

}  // namespace graphveil::defence
