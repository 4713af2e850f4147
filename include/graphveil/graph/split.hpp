#pragma once

#include <vector>

#include "graphveil/graph/graph.hpp"

namespace graphveil {

/// Sorted indices into a set's graphs.
struct Split {
  std::vector<int> train, validation, test;

  /// What the owner gives away, and so may cloak: training graphs, then validation graphs.
  [[nodiscard]] std::vector<int> released() const;
};

/// Stratified 70/10/20. Without a test part, the same 7 to 1 over all graphs. No part that is due is empty.
Split stratified_split(const GraphSet& set, int64_t seed, bool with_test = true);

}  // namespace graphveil
