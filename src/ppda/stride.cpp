#include "ppda/stride.hpp"

#include <algorithm>
#include <limits>

#include "core/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ppda/stride.cpp"
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>

#include "core/simd_product.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphveil::ppda::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;
constexpr size_t lanes = hn::MaxLanes(tag);
constexpr size_t vectors = lanes == 8 ? 4 : 2;  // times six rows of sums, as the registers allow
constexpr size_t width = vectors * lanes;

/// `width` clients, a lane each. Each is scale * its start + coefficients * A.
class Strip {
 public:
  explicit Strip(const Stride& stride) : stride_(stride), size_(stride.anchors * width), memory_(5 * size_) {}

  double run(size_t first, std::span<double> stresses) {
    load(first);
    double growth = 1;
    for (double& stress : stresses) {
      const bool last = &stress == &stresses.back();
      for (size_t v = 0; v < vectors; ++v) stress += pull(v);
      if (!last) {
        simd::HWY_NAMESPACE::multiply_rows<6, vectors>(
            tag, {stride_.gram, stride_.anchors, 1}, shares_, 0, stride_.anchors, stride_.anchors, width, 0,
            [&](Vector value, size_t row_start, size_t column)
                HWY_ATTR { hn::Store(value, tag, moves_ + row_start + column); });
      }
      for (size_t v = 0; v < vectors; ++v) move(v, last);
      growth = std::max(growth, std::ranges::max(growths_));
    }
    const size_t count = std::min(width, stride_.clients - first);
    for (size_t j = 0; j < stride_.anchors; ++j)
      std::copy_n(coefficients_ + j * width, count, stride_.shares + j * stride_.share_step + first);
    std::copy_n(scales_.begin(), count, stride_.scales + first);
    return growth;
  }

 private:
  /// Lanes past the last client know no distance.
  void load(size_t first) {
    const size_t count = std::min(width, stride_.clients - first);
    std::fill_n(coefficients_, size_, 0);
    if (count < width) std::fill_n(wanted_, size_, std::numeric_limits<double>::quiet_NaN());
    for (size_t j = 0; j < stride_.anchors; ++j) {
      std::copy_n(stride_.wanted + j * stride_.wanted_step + first, count, wanted_ + j * width);
      std::copy_n(stride_.shares + j * stride_.share_step + first, count, products_ + j * width);
    }
    std::copy_n(stride_.scales + first, count, norms_.begin());
    scales_.fill(1);
    growths_.fill(1);
  }

  /// With r for a wanted distance over the present one, an anchor's share is 1 - r. Returns the stress.
  double pull(size_t v) {
    const Vector norm = hn::LoadU(tag, &norms_[v * lanes]);
    const Vector one = hn::Set(tag, 1);
    Vector stress = hn::Zero(tag), ratios = stress, known_count = stress;
    for (size_t j = 0, at = v * lanes; j < stride_.anchors; ++j, at += width) {
      const double anchor_norm = stride_.anchor_norms[j];
      const Vector wanted = hn::Load(tag, wanted_ + at);
      const auto unknown = hn::IsNaN(wanted);
      const Vector squared =
          hn::NegMulAdd(hn::Set(tag, 2), hn::Load(tag, products_ + at), hn::Add(norm, hn::Set(tag, anchor_norm)));
      // Below the floor a distance is rounding noise, as it is for a client that sits on an anchor.
      const Vector floor = hn::Set(tag, 1e-15 * anchor_norm + std::numeric_limits<double>::min());
      const Vector present = hn::Sqrt(hn::IfThenElse(hn::Lt(squared, floor), floor, squared));
      const Vector error = hn::IfThenZeroElse(unknown, hn::Sub(present, wanted));
      const Vector ratio = hn::IfThenZeroElse(unknown, hn::Div(wanted, present));
      const Vector weight = hn::IfThenZeroElse(unknown, one);
      stress = hn::MulAdd(error, error, stress);
      ratios = hn::Add(ratios, ratio);
      known_count = hn::Add(known_count, weight);
      hn::Store(hn::Sub(weight, ratio), tag, shares_ + at);
    }
    hn::StoreU(ratios, tag, &ratios_[v * lanes]);
    hn::StoreU(hn::Div(one, hn::Max(known_count, one)), tag, &inverse_degrees_[v * lanes]);
    return hn::ReduceSum(tag, stress);
  }

  /// x <- (ratios * x + shares * A) / degree.
  void move(size_t v, bool last) {
    const size_t own = v * lanes;
    const Vector inverse = last ? hn::Set(tag, 1) : hn::LoadU(tag, &inverse_degrees_[own]);
    const Vector kept = hn::Mul(inverse, hn::LoadU(tag, &ratios_[own]));
    Vector gained = hn::Zero(tag);
    for (size_t at = own; at < size_; at += width) {
      const Vector share = hn::Mul(inverse, hn::Load(tag, shares_ + at));
      hn::Store(hn::MulAdd(kept, hn::Load(tag, coefficients_ + at), share), tag, coefficients_ + at);
      if (last) continue;
      const Vector before = hn::Mul(kept, hn::Load(tag, products_ + at));
      const Vector after = hn::MulAdd(inverse, hn::Load(tag, moves_ + at), before);
      gained = hn::MulAdd(share, hn::Add(before, after), gained);
      hn::Store(after, tag, products_ + at);
    }
    hn::StoreU(hn::Mul(kept, hn::LoadU(tag, &scales_[own])), tag, &scales_[own]);
    if (last) return;
    hn::StoreU(hn::MulAdd(hn::Mul(kept, kept), hn::LoadU(tag, &norms_[own]), gained), tag, &norms_[own]);
    hn::StoreU(hn::Max(hn::Mul(kept, hn::LoadU(tag, &growths_[own])), hn::Set(tag, 1)), tag, &growths_[own]);
  }

  const Stride& stride_;
  size_t size_;
  hwy::AlignedVector<double> memory_;
  // Anchors x clients: the wanted distances, x A', the coefficients, the shares, and the shares times A A'.
  double *wanted_ = memory_.data(), *products_ = wanted_ + size_, *coefficients_ = products_ + size_;
  double *shares_ = coefficients_ + size_, *moves_ = shares_ + size_;
  std::array<double, width> norms_{}, scales_{}, growths_{}, ratios_{}, inverse_degrees_{};
};

double take_stride(const Stride& stride, std::span<double> stresses) {
  Strip strip(stride);
  double growth = 1;
  for (size_t first = 0; first < stride.clients; first += width) growth = std::max(growth, strip.run(first, stresses));
  return growth;
}

}  // namespace
}  // namespace graphveil::ppda::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphveil::ppda {

HWY_EXPORT(take_stride);

double take_stride(const Stride& stride, std::span<double> stresses) {
  return HWY_DYNAMIC_DISPATCH(take_stride)(stride, stresses);
}

}  // namespace graphveil::ppda
#endif
