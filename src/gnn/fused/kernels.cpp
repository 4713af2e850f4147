#include "gnn/fused/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "core/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gnn/fused/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "core/simd_product.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphveil::gnn::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;
constexpr size_t lanes = hn::MaxLanes(tag);

/// Calls `tile(vectors, column)` over a row's width, with as many vectors at once as fit, up to `widest`.
/// The count is a compile-time constant, so that a tile's sums stay in registers.
template <size_t widest>
HWY_INLINE void for_each_tile(size_t width, const auto& tile, size_t column = 0) {
  for (; column + widest * lanes <= width; column += widest * lanes) tile(hwy::SizeTag<widest>(), column);
  if constexpr (widest > 1) for_each_tile<widest / 2>(width, tile, column);
}

HWY_INLINE void put(const Output& output, Vector value, size_t row_start, size_t column) {
  if (output.bias != nullptr) value = hn::Add(value, hn::LoadU(tag, output.bias + column));
  if (output.addend != nullptr) value = hn::Add(value, hn::LoadU(tag, output.addend + row_start + column));
  // Unlike a maximum, this keeps a NaN, so that divergence shows in the loss.
  if (output.relu) value = hn::IfThenZeroElse(hn::Lt(value, hn::Zero(tag)), value);
  hn::StoreU(value, tag, output.out + row_start + column);
}

void multiply(const Output& target, Strided left, const float* right, size_t rows, size_t inner, size_t width) {
  constexpr size_t height = lanes == 16 ? 8 : 6;  // AVX-512 has 32 registers, and AVX2 16
  const Output output = target;                   // a copy, which no store can alias
  for_each_tile<2>(width, [&]<size_t vectors>(hwy::SizeTag<vectors>, size_t column) HWY_ATTR {
    simd::HWY_NAMESPACE::multiply_rows<height, vectors>(tag, left, right, 0, rows, inner, width, column,
                                                        [&](Vector value, size_t row_start, size_t at)
                                                            HWY_ATTR { put(output, value, row_start, at); });
  });
}

void multiply_sparse(const Output& target, Sparse left, const float* right, size_t rows, size_t width) {
  const Output output = target;
  for_each_tile<4>(width, [&]<size_t vectors>(hwy::SizeTag<vectors>, size_t column) HWY_ATTR {
    const auto include = [&](Vector* sums, int entry) HWY_ATTR {
      const Vector weight = hn::Set(tag, left.weights[entry]);
      const float* from = right + left.columns[entry] * width + column;
      HWY_UNROLL(4)
      for (size_t v = 0; v < vectors; ++v) sums[v] = hn::MulAdd(weight, hn::LoadU(tag, from + v * lanes), sums[v]);
    };
    for (size_t row = 0; row < rows; ++row) {
      Vector sums[2 * vectors];  // two sets, which hide each other's latency  // NOLINT(modernize-avoid-c-arrays)
      HWY_UNROLL(8) for (Vector& sum : sums) sum = hn::Zero(tag);
      const int end = left.offsets[row + 1];
      int entry = left.offsets[row];
      for (; entry + 1 < end; entry += 2) {
        include(sums, entry);
        include(sums + vectors, entry + 1);
      }
      if (entry < end) include(sums, entry);
      HWY_UNROLL(4) for (size_t v = 0; v < vectors; ++v) {
        put(output, hn::Add(sums[v], sums[vectors + v]), row * width, column + v * lanes);
      }
    }
  });
}

void add(const Output& target, const float* values, size_t count) {
  const Output output = target;
  for (size_t i = 0; i < count; i += lanes) put(output, hn::LoadU(tag, values + i), i, 0);
}

void transpose(float* to, const float* from, size_t rows, size_t columns) {
  const hn::FixedTag<float, 4> four;
  const size_t from_step = padded(static_cast<int>(columns));
  const size_t to_step = padded(static_cast<int>(rows));
  for (size_t row = 0; row < to_step; row += 4) {
    for (size_t column = 0; column < columns; column += 4) {
      const auto load = [&](size_t i) HWY_ATTR {
        return row + i < rows ? hn::LoadU(four, from + (row + i) * from_step + column) : hn::Zero(four);
      };
      const auto store = [&](size_t i, auto even, auto odd) HWY_ATTR {
        hn::StoreU(hn::InterleaveLower(four, even, odd), four, to + (column + i) * to_step + row);
        hn::StoreU(hn::InterleaveUpper(four, even, odd), four, to + (column + i + 1) * to_step + row);
      };
      const auto a = load(0), b = load(1), c = load(2), d = load(3);
      store(0, hn::InterleaveLower(four, a, c), hn::InterleaveLower(four, b, d));
      store(2, hn::InterleaveUpper(four, a, c), hn::InterleaveUpper(four, b, d));
    }
  }
}

void gather(const Output& target, const int* index, const float* scales, const float* from, size_t rows, size_t width) {
  const Output output = target;
  for (size_t row = 0; row < rows; ++row) {
    const Vector scale = hn::Set(tag, scales[row]);
    const float* source = from + index[row] * width;
    for (size_t column = 0; column < width; column += lanes) {
      put(output, hn::Mul(scale, hn::LoadU(tag, source + column)), row * width, column);
    }
  }
}

void scatter(float* to, const int* index, const float* scales, const float* from, size_t rows, size_t width) {
  for (size_t row = 0; row < rows; ++row, from += width) {
    const Vector scale = hn::Set(tag, scales[row]);
    float* sum = to + index[row] * width;
    for (size_t column = 0; column < width; column += lanes) {
      hn::StoreU(hn::MulAdd(scale, hn::LoadU(tag, from + column), hn::LoadU(tag, sum + column)), tag, sum + column);
    }
  }
}

void dot_entries(float* dots, Sparse pattern, const float* left, const float* right, size_t rows, size_t width) {
  for (size_t row = 0; row < rows; ++row, left += width) {
    for (int entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      const float* other = right + pattern.columns[entry] * width;
      Vector sum = hn::Mul(hn::LoadU(tag, left), hn::LoadU(tag, other));
      for (size_t column = lanes; column < width; column += lanes) {
        sum = hn::MulAdd(hn::LoadU(tag, left + column), hn::LoadU(tag, other + column), sum);
      }
      dots[entry] = hn::ReduceSum(tag, sum);
    }
  }
}

void undo_output(float* gradient, const float* activated, float* bias_gradient, size_t rows, size_t width) {
  for_each_tile<4>(width, [&]<size_t vectors>(hwy::SizeTag<vectors>, size_t column) HWY_ATTR {
    Vector sums[vectors];  // NOLINT(modernize-avoid-c-arrays)
    HWY_UNROLL(4) for (Vector& sum : sums) sum = hn::Zero(tag);
    for (size_t row = 0; row < rows; ++row) {
      HWY_UNROLL(4) for (size_t v = 0; v < vectors; ++v) {
        const size_t at = row * width + column + v * lanes;
        Vector value = hn::LoadU(tag, gradient + at);
        if (activated != nullptr) {
          value = hn::IfThenElseZero(hn::Gt(hn::LoadU(tag, activated + at), hn::Zero(tag)), value);
          hn::StoreU(value, tag, gradient + at);
        }
        sums[v] = hn::Add(sums[v], value);
      }
    }
    if (bias_gradient == nullptr) return;
    const Output output{.out = bias_gradient, .addend = bias_gradient};
    HWY_UNROLL(4) for (size_t v = 0; v < vectors; ++v) put(output, sums[v], 0, column + v * lanes);
  });
}

/// A row's part of an audience.
struct Row {
  Row(const Audience& audience, size_t row)
      : first(audience.offsets != nullptr ? audience.offsets[row] : row * padded(static_cast<int>(audience.rows))),
        size(audience.offsets != nullptr ? audience.offsets[row + 1] - first : audience.rows),
        sources(audience.sources + (audience.offsets != nullptr ? first : 0)) {}

  [[nodiscard]] HWY_INLINE Vector load(const float* entries, size_t i) const {
    return hn::LoadN(tag, entries + first + i, size - i);
  }
  HWY_INLINE void store(Vector value, float* entries, size_t i) const {
    hn::StoreN(value, tag, entries + first + i, size - i);
  }
  [[nodiscard]] HWY_INLINE Vector raw_logits(float target, size_t i) const {
    return hn::Add(hn::Set(tag, target), hn::LoadN(tag, sources + i, size - i));
  }

  size_t first, size;
  const float* sources;
};

// Three passes over the rows, so that no row waits for its own reductions.
void attend(float* shares, float* scores, const Audience& audience) {
  const auto logits = [&](const Row& own, float target, size_t i) HWY_ATTR {
    const Vector raw = own.raw_logits(target, i);
    const auto heard = hn::Gt(own.load(audience.counts, i), hn::Zero(tag));
    return hn::IfThenElse(heard, hn::Max(raw, hn::Mul(raw, hn::Set(tag, attention_slope))), hn::Set(tag, -1e30F));
  };
  for (size_t row = 0; row < audience.rows; ++row) {
    const Row own(audience, row);
    float* score = scores + row * score_step;
    Vector top = logits(own, score[as_target], 0);
    for (size_t i = lanes; i < own.size; i += lanes) top = hn::Max(top, logits(own, score[as_target], i));
    score[top_logit] = hn::ReduceMax(tag, top);
  }
  for (size_t row = 0; row < audience.rows; ++row) {
    const Row own(audience, row);
    float* score = scores + row * score_step;
    Vector sum = hn::Zero(tag);
    for (size_t i = 0; i < own.size; i += lanes) {
      const Vector lead =
          hn::Max(hn::Set(tag, -80), hn::Sub(logits(own, score[as_target], i), hn::Set(tag, score[top_logit])));
      const Vector share = hn::Mul(own.load(audience.counts, i), hn::Exp(tag, lead));
      own.store(share, shares, i);
      sum = hn::Add(sum, share);
    }
    score[inverse_sum] = 1 / hn::ReduceSum(tag, sum);
  }
  for (size_t row = 0; row < audience.rows; ++row) {
    const Row own(audience, row);
    const float inverse = scores[row * score_step + inverse_sum];
    for (size_t i = 0; i < own.size; ++i) shares[own.first + i] *= inverse;
  }
}

void undo_attention(float* pulls, const float* dots, float* target_pulls, const float* shares, const float* scores,
                    const Audience& audience) {
  for (size_t row = 0; row < audience.rows; ++row) {
    const Row own(audience, row);
    Vector expected = hn::Zero(tag);
    for (size_t i = 0; i < own.size; i += lanes)
      expected = hn::MulAdd(own.load(shares, i), own.load(dots, i), expected);
    target_pulls[2 * row] = hn::ReduceSum(tag, expected);
  }
  for (size_t row = 0; row < audience.rows; ++row) {
    const Row own(audience, row);
    const Vector expected = hn::Set(tag, target_pulls[2 * row]);
    Vector sum = hn::Zero(tag);
    for (size_t i = 0; i < own.size; i += lanes) {
      const auto rising = hn::Gt(own.raw_logits(scores[row * score_step + as_target], i), hn::Zero(tag));
      const Vector slope = hn::IfThenElse(rising, hn::Set(tag, 1), hn::Set(tag, attention_slope));
      const Vector pull = hn::Mul(hn::Mul(own.load(shares, i), slope), hn::Sub(own.load(dots, i), expected));
      own.store(pull, pulls, i);
      sum = hn::Add(sum, pull);
    }
    target_pulls[2 * row] = hn::ReduceSum(tag, sum);
  }
}

// Each lane narrows an interval (low, high] about its median. A value outside it in all lanes needs no weighing.
void medians(float* middles, float* owners, float* distances, Sparse pattern, const float* right, size_t rows,
             size_t width) {
  for (size_t row = 0; row < rows; ++row, middles += width, owners += width) {
    const int first = pattern.offsets[row];
    const int end = pattern.offsets[row + 1];
    const Vector half = hn::Set(tag, median_share * std::reduce(pattern.weights + first, pattern.weights + end));
    for (size_t column = 0; column < width; column += lanes) {
      const auto load = [&](int entry)
                            HWY_ATTR { return hn::LoadU(tag, right + pattern.columns[entry] * width + column); };
      Vector high = hn::Inf(tag);
      Vector low = hn::Neg(high);
      Vector owner = hn::Zero(tag);
      for (int entry = first; entry < end; ++entry) {
        const Vector value = load(entry);
        const auto open = hn::And(hn::Gt(value, low), hn::Lt(value, high));
        if (hn::AllFalse(tag, open)) continue;
        Vector below = hn::Zero(tag);
        for (int other = first; other < end; ++other)
          below = hn::MaskedAddOr(below, hn::Le(load(other), value), below, hn::Set(tag, pattern.weights[other]));
        const auto enough = hn::And(open, hn::Ge(below, half));
        high = hn::IfThenElse(enough, value, high);
        owner = hn::IfThenElse(enough, hn::Set(tag, static_cast<float>(pattern.columns[entry])), owner);
        low = hn::IfThenElse(hn::AndNot(enough, open), value, low);
      }
      hn::StoreU(high, tag, middles + column);
      hn::StoreU(owner, tag, owners + column);
    }
    for (int entry = first; entry < end; ++entry) {
      Vector sum = hn::Zero(tag);
      for (size_t column = 0; column < width; column += lanes) {
        const Vector gap =
            hn::Sub(hn::LoadU(tag, right + pattern.columns[entry] * width + column), hn::LoadU(tag, middles + column));
        sum = hn::MulAdd(gap, gap, sum);
      }
      distances[entry] = std::sqrt(hn::ReduceSum(tag, sum));
    }
  }
}

void pull_apart(float* sums, const float* middles, const float* owners, Sparse pattern, const float* right, size_t rows,
                size_t width) {
  for (size_t row = 0; row < rows; ++row, middles += width, owners += width) {
    for (size_t column = 0; column < width; column += lanes) {
      const Vector middle = hn::LoadU(tag, middles + column);
      const Vector owner = hn::LoadU(tag, owners + column);
      const auto pull = [&](int entry) HWY_ATTR {
        return hn::Mul(hn::Set(tag, pattern.weights[entry]),
                       hn::Sub(hn::LoadU(tag, right + pattern.columns[entry] * width + column), middle));
      };
      Vector total = hn::Zero(tag);
      for (int entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry)
        total = hn::Add(total, pull(entry));
      for (int entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
        float* sum = sums + pattern.columns[entry] * width + column;
        const Vector owed =
            hn::IfThenElseZero(hn::Eq(owner, hn::Set(tag, static_cast<float>(pattern.columns[entry]))), total);
        hn::StoreU(hn::Add(hn::LoadU(tag, sum), hn::Sub(pull(entry), owed)), tag, sum);
      }
    }
  }
}

void exponentiate(float* values, size_t count) {
  for (size_t i = 0; i < count; i += lanes) {
    hn::StoreN(hn::Exp(tag, hn::LoadN(tag, values + i, count - i)), tag, values + i, count - i);
  }
}

void adam(float* weights, const float* gradient, float* mean, float* square, size_t count, const AdamStep& step) {
  const auto blend = [](float* average, Vector value, float beta) HWY_ATTR {
    const Vector old = hn::LoadU(tag, average);
    const Vector blended = hn::MulAdd(hn::Sub(value, old), hn::Set(tag, 1 - beta), old);
    hn::StoreU(blended, tag, average);
    return blended;
  };
  for (size_t i = 0; i < count; i += lanes) {
    const Vector weight = hn::LoadU(tag, weights + i);
    const Vector decayed = hn::MulAdd(weight, hn::Set(tag, AdamStep::weight_decay), hn::LoadU(tag, gradient + i));
    const Vector spread = hn::MulAdd(hn::Sqrt(blend(square + i, hn::Mul(decayed, decayed), AdamStep::beta2)),
                                     hn::Set(tag, step.correction), hn::Set(tag, AdamStep::epsilon));
    const Vector direction = hn::Div(blend(mean + i, decayed, AdamStep::beta1), spread);
    hn::StoreU(hn::NegMulAdd(hn::Set(tag, step.step_size), direction, weight), tag, weights + i);
  }
}

}  // namespace
}  // namespace graphveil::gnn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphveil::gnn::kernels {

// LibTorch's switch holds for all of graphveil's kernels too.
const bool limited_to_avx2 = [] {
  const char* limit = std::getenv("ATEN_CPU_CAPABILITY");
  if (limit == nullptr || std::string_view(limit) != "avx2") return false;
  hwy::DisableTargets(HWY_AVX2 - 1);
  return true;
}();

HWY_EXPORT(multiply);
HWY_EXPORT(add);
HWY_EXPORT(transpose);
HWY_EXPORT(multiply_sparse);
HWY_EXPORT(gather);
HWY_EXPORT(scatter);
HWY_EXPORT(dot_entries);
HWY_EXPORT(undo_output);
HWY_EXPORT(attend);
HWY_EXPORT(undo_attention);
HWY_EXPORT(medians);
HWY_EXPORT(pull_apart);
HWY_EXPORT(exponentiate);
HWY_EXPORT(adam);

void multiply(const Output& output, Strided left, const float* right, size_t rows, size_t inner, size_t width) {
  HWY_DYNAMIC_DISPATCH(multiply)(output, left, right, rows, inner, width);
}
void multiply_sparse(const Output& output, Sparse left, const float* right, size_t rows, size_t width) {
  HWY_DYNAMIC_DISPATCH(multiply_sparse)(output, left, right, rows, width);
}
void add(const Output& output, const float* values, size_t count) { HWY_DYNAMIC_DISPATCH(add)(output, values, count); }
void transpose(float* to, const float* from, size_t rows, size_t columns) {
  HWY_DYNAMIC_DISPATCH(transpose)(to, from, rows, columns);
}
void gather(const Output& output, const int* index, const float* scales, const float* from, size_t rows, size_t width) {
  HWY_DYNAMIC_DISPATCH(gather)(output, index, scales, from, rows, width);
}
void scatter(float* to, const int* index, const float* scales, const float* from, size_t rows, size_t width) {
  HWY_DYNAMIC_DISPATCH(scatter)(to, index, scales, from, rows, width);
}
void dot_entries(float* dots, Sparse pattern, const float* left, const float* right, size_t rows, size_t width) {
  HWY_DYNAMIC_DISPATCH(dot_entries)(dots, pattern, left, right, rows, width);
}
void undo_output(float* gradient, const float* activated, float* bias_gradient, size_t rows, size_t width) {
  HWY_DYNAMIC_DISPATCH(undo_output)(gradient, activated, bias_gradient, rows, width);
}
void medians(float* middles, float* owners, float* distances, Sparse pattern, const float* right, size_t rows,
             size_t width) {
  HWY_DYNAMIC_DISPATCH(medians)(middles, owners, distances, pattern, right, rows, width);
}
void pull_apart(float* sums, const float* middles, const float* owners, Sparse pattern, const float* right, size_t rows,
                size_t width) {
  HWY_DYNAMIC_DISPATCH(pull_apart)(sums, middles, owners, pattern, right, rows, width);
}
void attend(float* shares, float* scores, const Audience& audience) {
  HWY_DYNAMIC_DISPATCH(attend)(shares, scores, audience);
}
void undo_attention(float* pulls, const float* dots, float* target_pulls, const float* shares, const float* scores,
                    const Audience& audience) {
  HWY_DYNAMIC_DISPATCH(undo_attention)(pulls, dots, target_pulls, shares, scores, audience);
}
void exponentiate(float* values, size_t count) { HWY_DYNAMIC_DISPATCH(exponentiate)(values, count); }
void adam(float* weights, const float* gradient, float* mean, float* square, size_t count, const AdamStep& step) {
  HWY_DYNAMIC_DISPATCH(adam)(weights, gradient, mean, square, count, step);
}

}  // namespace graphveil::gnn::kernels
#endif
