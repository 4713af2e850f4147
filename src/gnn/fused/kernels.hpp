#pragma once

#include <cstddef>

#include "core/strided.hpp"
#include "graphveil/gnn/backend.hpp"

/// The SIMD kernels, each written once and compiled for several instruction sets; the best is chosen at run time.
/// Matrices are row-major, and `width`, the distance between their rows, is a multiple of 16.
namespace graphveil::gnn::kernels {

/// out = relu(result + bias + addend). `addend` has the shape of `out`, and may be `out`.
struct Output {
  float* out = nullptr;
  const float* bias = nullptr;
  const float* addend = nullptr;
  bool relu = false;

  [[nodiscard]] Output skip(size_t floats) const {
    return {out + floats, bias, addend == nullptr ? nullptr : addend + floats, relu};
  }
};

using Strided = simd::Strided<float>;

/// A square matrix with padded rows.
inline Strided square(const float* data, size_t size, bool transposed) {
  const size_t step = padded(static_cast<int>(size));
  return {data, transposed ? 1 : step, transposed ? step : 1};
}

struct Sparse {
  const int* offsets;
  const int* columns;
  const float* weights;
};

/// left (rows x inner) times right (inner x width).
void multiply(const Output& output, Strided left, const float* right, size_t rows, size_t inner, size_t width);

/// left (sparse) times right.
void multiply_sparse(const Output& output, Sparse left, const float* right, size_t rows, size_t width);

/// The result is `values` itself, as one column of vectors.
void add(const Output& output, const float* values, size_t count);

/// Both have padded rows; those of `to`, of which it needs `padded(columns)`, are padded with zeros.
void transpose(float* to, const float* from, size_t rows, size_t columns);

/// Row i of the result is scales[i] times row index[i] of `from`.
void gather(const Output& output, const int* index, const float* scales, const float* from, size_t rows, size_t width);

/// Adds scales[i] times row i of `from` to row index[i] of `to`.
void scatter(float* to, const int* index, const float* scales, const float* from, size_t rows, size_t width);

/// For each entry (i, j) of `pattern`, row i of `left` dot row j of `right`.
void dot_entries(float* dots, Sparse pattern, const float* left, const float* right, size_t rows, size_t width);

/// Zeroes `gradient` where `activated` is not positive, then adds its rows to `bias_gradient`. Either may be null.
void undo_output(float* gradient, const float* activated, float* bias_gradient, size_t rows, size_t width);

/// Whom each row attends to. With `offsets`, it has some entries, and `sources` has a score for each entry. Without,
/// it has a whole padded row of them, and `sources` has a score for each column.
struct Audience {
  size_t rows;
  const int* offsets;
  const float* counts;  ///< Of the nodes behind each entry; may be 0.
  const float* sources;
};

/// What attention keeps of each row, `score_step` floats apart.
enum Score : uint8_t { as_source, as_target, top_logit, inverse_sum };
constexpr size_t score_step = padded(2);

/// Each row's softmax of leaky(target + source). It reads `as_target` of `scores`, and writes the last two.
void attend(float* shares, float* scores, const Audience& audience);

/// From `dots`, the gradients for the shares, to `pulls`, those for target + source. Their sum for each row goes to
/// `target_pulls`, 2 floats apart.
void undo_attention(float* pulls, const float* dots, float* target_pulls, const float* shares, const float* scores,
                    const Audience& audience);

/// For each row of `pattern` and each column: the weighted median of its entries' rows of `right`, and the first of
/// those rows that has it. For each entry: its row's distance from the medians.
void medians(float* middles, float* owners, float* distances, Sparse pattern, const float* right, size_t rows,
             size_t width);

/// For each entry (i, j), adds its weight times (row j of `right` - row i of `middles`) to row j of `sums`, and takes
/// the same from the owners of row i.
void pull_apart(float* sums, const float* middles, const float* owners, Sparse pattern, const float* right, size_t rows,
                size_t width);

/// In place.
void exponentiate(float* values, size_t count);

void adam(float* weights, const float* gradient, float* mean, float* square, size_t count, const AdamStep& step);

}  // namespace graphveil::gnn::kernels
