#pragma once

#include "graphveil/core/record.hpp"
#include "graphveil/graph/edits.hpp"

namespace graphveil::experiments {

/// How much a cloak protects a set. The paper's four victims learn from 80% of it, cloaked or clean, and are tested on
/// the clean rest.
class Protection {
 public:
  /// Trains the victims on the clean set, which has been through `choose_features` and must outlive this.
  Protection(const GraphSet& set, int64_t seed, std::string backend);

  /// Whether they learn enough from it for a share of that to mean anything.
  [[nodiscard]] bool is_measurable() const;

  /// `retained_skill`, `recoverable_skill`, and the mean balanced accuracies behind them.
  [[nodiscard]] Record of(const std::vector<Edits>& edits) const;

 private:
  /// Over victims, of the mean over splits. The skills are distances from chance.
  struct Means {
    double accuracy = 0, skill = 0, signed_skill = 0, refitted_skill = 0;
  };
  [[nodiscard]] Means train_on(const GraphSet& released) const;

  const GraphSet& set_;
  int64_t seed_;
  std::string backend_;
  Means clean_;
};

}  // namespace graphveil::experiments
