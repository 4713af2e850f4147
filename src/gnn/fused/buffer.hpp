#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>

#include "graphveil/gnn/program.hpp"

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
    const size_t from_step = padded(columns);
    const size_t to_step = padded(rows);
    values_.assign(columns * to_step, 0);
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column)
        values_[column * to_step + row] = matrix[row * from_step + column];
    }
    return data();
  }

 private:
  hwy::AlignedVector<float> values_;
};

}  // namespace graphveil::gnn
