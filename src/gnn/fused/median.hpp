#pragma once

#include "gnn/fused/buffer.hpp"
#include "gnn/fused/kernels.hpp"

namespace graphveil::gnn {

/// One Soft Median operation over a chunk of graphs, with what its backward pass needs from the forward pass.
/// `rows` are the operation's input.
class SoftMedian {
 public:
  void forward(const kernels::Output& output, Batch chunk, const float* rows, int width);
  void backward(const kernels::Output& output, Batch chunk, const float* gradient, const float* rows, int width);

 private:
  Buffer medians_, owners_;    ///< By row and column: the median, and the row that has it.
  Buffer shares_, distances_;  ///< By entry.
  Buffer dots_, pulls_, transposed_;
};

}  // namespace graphveil::gnn
