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

  std::vector<int> vocabulary;  ///< The sorted values of each column in turn; empty for attributes.
  std::vector<int> starts;      ///< Of each column there, and the end.
  int width = 0;

  /// Tokens for each node; none with attributes.
  [[nodiscard]] size_t columns() const { return starts.empty() ? 0 : starts.size() - 1; }
  [[nodiscard]] std::span<const int> values_of(size_t column) const {
    return std::span(vocabulary).subspan(starts[column], starts[column + 1] - starts[column]);
  }

  /// Nodes x columns of places in the vocabulary. An unseen value gets -1, and so features of zero.
  [[nodiscard]] std::vector<int> tokens(const Graph& graph) const;
  /// Nodes x width.
  [[nodiscard]] std::vector<float> dense(const Graph& graph) const;
};

struct AttributeRange {
  float least, most, deviation;
  double mean;
};

/// For each column of attributes.
std::vector<AttributeRange> attribute_ranges(const GraphViews& graphs);

}  // namespace graphveil
