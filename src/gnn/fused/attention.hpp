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

  /// For a chunk of one graph: the share that each neighbour has, as a matrix if the sample is dense.
  [[nodiscard]] const float* shares() const { return shares_.data(); }

  /// For a chunk of one graph: the share that each node would have, at the margin, if `row` heard it.
  void marginal_shares(int row, int nodes, float* shares) const;

 private:
  kernels::Audience audience_of(const Sample& sample, const float* scores);
  /// The matrix of `shares` times `rows`.
  void mix(const kernels::Output& output, const Sample& sample, const float* shares, bool transposed, const float* rows,
           size_t step);
  /// Writes the gradients for the scores of a sample, whose rows start at `first`.
  void find_pulls(size_t first, const Sample& sample, const float* shares, const float* gradient, const float* rows,
                  int width);

  Buffer scores_, score_gradients_;  ///< By row.
  Buffer shares_;                    ///< By entry.
  Buffer sources_, dots_, pulls_, transposed_;
};

}  // namespace graphveil::gnn
