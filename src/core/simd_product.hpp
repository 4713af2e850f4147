// Highway includes this once for each instruction set, which is what the guard allows.
#if defined(GRAPHVEIL_SIMD_PRODUCT) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHVEIL_SIMD_PRODUCT
#undef GRAPHVEIL_SIMD_PRODUCT
#else
#define GRAPHVEIL_SIMD_PRODUCT
#endif

#include <hwy/highway.h>

#include "core/strided.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphveil::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `vectors` vectors, from `column` on, of each row of left (rows x inner) times right (inner x width), from `row` on.
/// It sums `height` rows at a time in registers, and hands each to `put(value, row * width, column)`.
template <size_t height, size_t vectors, class Tag>
HWY_INLINE void multiply_rows(Tag tag, Strided<hn::TFromD<Tag>> left, const hn::TFromD<Tag>* right, size_t row,
                              size_t rows, size_t inner, size_t width, size_t column, const auto& put) {
  using Vector = hn::Vec<Tag>;
  constexpr size_t lanes = hn::MaxLanes(Tag());
  for (; row + height <= rows; row += height) {
    Vector sums[height * vectors];  // NOLINT(modernize-avoid-c-arrays)
    HWY_UNROLL(32) for (Vector& sum : sums) sum = hn::Zero(tag);
    const auto* factors = left.data + row * left.row_step;
    for (size_t k = 0; k < inner; ++k, factors += left.column_step) {
      Vector loaded[vectors];  // NOLINT(modernize-avoid-c-arrays)
      HWY_UNROLL(4)
      for (size_t v = 0; v < vectors; ++v) loaded[v] = hn::LoadU(tag, right + k * width + column + v * lanes);
      HWY_UNROLL(8) for (size_t r = 0; r < height; ++r) {
        const Vector factor = hn::Set(tag, factors[r * left.row_step]);
        HWY_UNROLL(4) for (size_t v = 0; v < vectors; ++v) {
          sums[r * vectors + v] = hn::MulAdd(factor, loaded[v], sums[r * vectors + v]);
        }
      }
    }
    HWY_UNROLL(32) for (size_t i = 0; i < height * vectors; ++i) {
      put(sums[i], (row + i / vectors) * width, column + i % vectors * lanes);
    }
  }
  if constexpr (height > 1) multiply_rows<height / 2, vectors>(tag, left, right, row, rows, inner, width, column, put);
}

}  // namespace graphveil::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
