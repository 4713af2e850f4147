#pragma once

#include "gnn/fused/buffer.hpp"
#include "gnn/fused/kernels.hpp"

namespace graphveil::gnn {

/// One attention operation over a chunk of graphs, with what its backward pass needs from the forward pass.
/// `rows` are the operation's input, and `vectors` its source and target vectors.
class Attention {
 public:
  /// `transposed` is the transpose of `vectors`.
  void forward(const kernels::Output& output, Batch chunk, const float* rows, const float* transposed, int width);

  /// `vector_gradient` may be null.
  void backward(const kernels::Output& output, float* vector_gradient, Batch chunk, const float* gradient,
                const float* rows, const float* vectors, int width);

  /// For a chunk of one graph: the share that each neighbour has.
  [[nodiscard]] const float* shares() const { return shares_.data(); }

  /// For a chunk of one graph: the share that each node would have, at the margin, if `row` heard it.
  void marginal_shares(int row, int nodes, float* shares) const;

 private:
  static constexpr size_t score_step = padded(2);

  Buffer scores_;  ///< Of each row: as a source, as a target, its highest logit, and 1 / its softmax's sum.
  Buffer shares_, score_gradients_, dots_, transposed_shares_;
};

}  // namespace graphveil::gnn
