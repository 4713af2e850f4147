#pragma once

#include <string_view>
#include <vector>

#include "graphveil/core/parameter.hpp"
#include "graphveil/graph/graph.hpp"

namespace graphveil {

const Parameter& features_parameter();

/// Leaves the set with the one kind of node feature that `choice` names: labels, attributes, or neither, which
/// stands for degrees. Frozen degrees become labels, so that edge edits no longer change them.
void choose_features(GraphSet& set, std::string_view choice);

/// How nodes become a network's input: one-hot tokens (labels, or else degrees), or attributes.
struct Encoding {
  /// From the graphs that the learner may see, after `choose_features`.
  static Encoding fit(const GraphViews& graphs);

  std::vector<int> vocabulary;  ///< Sorted; empty for attributes.
  int width = 0;

  /// Each node's place in the vocabulary. An unseen value gets -1, and so a feature vector of zeros.
  [[nodiscard]] std::vector<int> tokens(const Graph& graph) const;
  /// Nodes x width.
  [[nodiscard]] std::vector<float> dense(const Graph& graph) const;
};

}  // namespace graphveil
