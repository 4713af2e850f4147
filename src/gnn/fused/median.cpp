// With a the weights of Rule::symmetric, m the weighted median of a row's neighbours z, and d_j = |z_j - m|, the
// output is sum_j w_j z_j, where w_j is proportional to a_j exp(-d_j / sqrt(width)) and sums to the sum of a.
#include "gnn/fused/median.hpp"

#include <algorithm>
#include <cmath>

namespace graphveil::gnn {
namespace {

kernels::Sparse pattern_of(const Sample& sample, const float* weights) {
  return {sample.offsets.data(), sample.columns.data(), weights};
}

}  // namespace

void SoftMedian::forward(const kernels::Output& output, Batch chunk, const float* rows, int width) {
  const auto [row_count, entry_count] = size_of(chunk);
  const size_t step = padded(width);
  const float sharpness = 1 / std::sqrt(static_cast<float>(width));
  float* shares = shares_.fit(entry_count);
  float* distances = distances_.fit(entry_count);
  medians_.fit(row_count * step);
  owners_.fit(row_count * step);
  size_t first = 0;
  for (const Sample* sample : chunk) {
    const int* offsets = sample->offsets.data();
    const float* weights = sample->weights[static_cast<int>(Rule::symmetric)].data();
    kernels::medians(medians_.data() + first, owners_.data() + first, distances, pattern_of(*sample, weights),
                     rows + first, sample->rows(), step);
    for (int row = 0; row < sample->rows(); ++row) {
      const float nearest = *std::min_element(distances + offsets[row], distances + offsets[row + 1]);
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry)
        shares[entry] = (nearest - distances[entry]) * sharpness;
    }
    kernels::exponentiate(shares, sample->columns.size());
    for (int row = 0; row < sample->rows(); ++row) {
      float total = 0;
      float sum = 0;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        total += weights[entry];
        sum += shares[entry] *= weights[entry];
      }
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) shares[entry] *= total / sum;
    }
    kernels::multiply_sparse(output.skip(first), pattern_of(*sample, shares), rows + first, sample->rows(), step);
    first += sample->rows() * step;
    shares += sample->columns.size();
    distances += sample->columns.size();
  }
}

// With p_ij the gradient for d_ij, over d_ij: z_j gets w_ij g_i + p_ij (z_j - m_i), and m_i the opposite of the last
// term, which it hands to the row that it was taken from.
void SoftMedian::backward(const kernels::Output& output, Batch chunk, const float* gradient, const float* rows,
                          int width) {
  const size_t step = padded(width);
  const float sharpness = 1 / std::sqrt(static_cast<float>(width));
  const float* shares = shares_.data();
  const float* distances = distances_.data();
  size_t first = 0;
  for (const Sample* sample : chunk) {
    const int* offsets = sample->offsets.data();
    const size_t entries = sample->columns.size();
    float* dots = dots_.fit(entries);
    float* pulls = pulls_.fit(entries);
    float* transposed = transposed_.fit(entries);
    kernels::dot_entries(dots, pattern_of(*sample, nullptr), gradient + first, rows + first, sample->rows(), step);
    for (int row = 0; row < sample->rows(); ++row) {
      float total = 0;
      float expected = 0;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        total += shares[entry];
        expected += shares[entry] * dots[entry];
      }
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        pulls[entry] =
            distances[entry] > 0 ? shares[entry] * (expected / total - dots[entry]) * sharpness / distances[entry] : 0;
      }
    }
    for (size_t entry = 0; entry < entries; ++entry) transposed[entry] = shares[sample->reverse[entry]];
    kernels::multiply_sparse(output.skip(first), pattern_of(*sample, transposed), gradient + first, sample->rows(),
                             step);
    kernels::pull_apart(output.out + first, medians_.data() + first, owners_.data() + first, pattern_of(*sample, pulls),
                        rows + first, sample->rows(), step);
    first += sample->rows() * step;
    shares += entries;
    distances += entries;
  }
}

}  // namespace graphveil::gnn
