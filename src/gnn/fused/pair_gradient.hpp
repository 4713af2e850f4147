#pragma once

#include "gnn/fused/attention.hpp"

namespace graphveil::gnn {

/// Sums, over a network's graph operations, the gradient of the loss for the weight of every ordered node pair.
class PairGradient {
 public:
  /// `gradient` is for the operation's output, and `rows` is its input. `attention` is used if it attends.
  /// `pairs` has padded rows.
  void add(float* pairs, const Sample& sample, const Operation& operation, const Attention& attention,
           const float* gradient, const float* rows, int width);

 private:
  Buffer transposed_, dots_, factors_, shifts_;
};

}  // namespace graphveil::gnn
