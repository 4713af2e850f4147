#pragma once

#include <cstddef>

namespace graphveil::simd {

/// A matrix of any layout, and so also a transposed one.
template <class Number>
struct Strided {
  const Number* data;
  size_t row_step, column_step;
};

}  // namespace graphveil::simd
