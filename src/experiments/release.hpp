#pragma once

#include <string>
#include <vector>

#include "graphveil/graph/edits.hpp"
#include "graphveil/graph/split.hpp"

namespace graphveil::experiments {

/// What the owner gives away under one seed: the training and validation graphs, some of them cloaked.
class Release {
 public:
  /// `cloak` is a crafted one, as stored: the encoded edits of each released graph. Empty leaves all graphs clean.
  Release(const GraphSet& set, int64_t seed, const std::string& cloak = "", double poison_rate = 0);
  Release(const Release&) = delete;
  Release& operator=(const Release&) = delete;

  /// Of `original` or `released`.
  [[nodiscard]] GraphViews poisoned_of(const GraphViews& graphs) const;

  Split split;
  GraphViews original, released;  ///< Training graphs first.
  std::vector<int> poisoned;      ///< Places in those two.

 private:
  std::vector<Graph> cloaked_;
};

}  // namespace graphveil::experiments
