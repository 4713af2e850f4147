#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>

#include "gnn/fused/kernels.hpp"

namespace graphveil::gnn {

/// Aligned scratch memory that only grows, so that a step allocates nothing once the largest chunk has been seen.
class Buffer {
 public:
  float* fit(size_t size) {
    if (values_.size() < size) values_.resize(size);
    return values_.data();
  }
  float* data() { return values_.data(); }
  [[nodiscard]] const float* data() const { return values_.data(); }

  /// Becomes the transpose of a matrix with padded rows. Its own rows are padded with zeros.
  const float* transpose(const float* matrix, int rows, int columns) {
    kernels::transpose(fit(static_cast<size_t>(padded(rows)) * padded(columns)), matrix, rows, columns);
    return data();
  }

 private:
  hwy::AlignedVector<float> values_;
};

}  // namespace graphveil::gnn
