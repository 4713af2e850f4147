#include "gnn/fused/attention.hpp"

#include <algorithm>
#include <limits>

namespace graphveil::gnn {
namespace {

enum Score : uint8_t { as_source, as_target, top_logit, inverse_sum };

float leaky(float value) { return std::max(value, attention_slope * value); }

}  // namespace

void Attention::forward(const kernels::Output& output, Batch chunk, const float* rows, const float* transposed,
                        int width) {
  const auto [row_count, entry_count] = size_of(chunk);
  const size_t step = padded(width);
  float* scores = scores_.fit(row_count * score_step);
  float* shares = shares_.fit(entry_count);
  kernels::multiply({scores}, {rows, step, 1}, transposed, row_count, width, score_step);

  size_t first = 0;
  for (const Sample* sample : chunk) {
    const int* offsets = sample->offsets.data();
    const int* columns = sample->columns.data();
    const float* counts = sample->weights[static_cast<int>(Rule::sum)].data();
    for (int row = 0; row < sample->rows(); ++row) {
      float* own = scores + row * score_step;
      const float target = own[as_target];
      float top = -std::numeric_limits<float>::infinity();
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        shares[entry] = leaky(target + scores[columns[entry] * score_step + as_source]);
        top = std::max(top, shares[entry]);
      }
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) shares[entry] -= top;
      own[top_logit] = top;
    }
    kernels::exponentiate(shares, sample->columns.size());
    for (int row = 0; row < sample->rows(); ++row) {
      float sum = 0;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) sum += shares[entry] *= counts[entry];
      const float inverse = scores[row * score_step + inverse_sum] = 1 / sum;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) shares[entry] *= inverse;
    }
    kernels::multiply_sparse(output.skip(first), {offsets, columns, shares}, rows + first, sample->rows(), step);
    first += sample->rows() * step;
    scores += sample->rows() * score_step;
    shares += sample->columns.size();
  }
}

void Attention::backward(const kernels::Output& output, float* vector_gradient, Batch chunk, const float* gradient,
                         const float* rows, const float* vectors, int width) {
  const size_t step = padded(width);
  const size_t row_count = size_of(chunk).rows;
  std::fill_n(score_gradients_.fit(2 * row_count), 2 * row_count, 0.0F);

  size_t first = 0;
  const float* shares = shares_.data();
  for (const Sample* sample : chunk) {
    const int* offsets = sample->offsets.data();
    const int* columns = sample->columns.data();
    const float* scores = scores_.data() + first * score_step;
    float* pulls = score_gradients_.data() + 2 * first;
    float* dots = dots_.fit(sample->columns.size());
    float* transposed = transposed_shares_.fit(sample->columns.size());
    const kernels::Sparse backwards{offsets, columns, transposed};
    kernels::dot_entries(dots, backwards, gradient + first * step, rows + first * step, sample->rows(), step);
    for (size_t row = 0; row < sample->members.size(); ++row) {
      float expected = 0;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) expected += shares[entry] * dots[entry];
      const float target = scores[row * score_step + as_target];
      float target_pull = 0;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        const size_t column = columns[entry];
        constexpr std::array slopes = {attention_slope, 1.0F};  // a look-up, since a branch would be a coin toss
        const float slope = slopes[target + scores[column * score_step + as_source] > 0 ? 1 : 0];
        const float pull = shares[entry] * (dots[entry] - expected) * slope;
        pulls[2 * column + as_source] += pull;
        target_pull += pull;
        transposed[entry] = shares[sample->reverse[entry]];
      }
      pulls[2 * row + as_target] = target_pull;
    }
    kernels::multiply_sparse(output.skip(first * step), backwards, gradient + first * step, sample->rows(), step);
    first += sample->rows();
    shares += sample->columns.size();
  }
  const float* pulls = score_gradients_.data();
  kernels::multiply({.out = output.out, .addend = output.out}, {pulls, 2, 1}, vectors, row_count, 2, step);
  if (vector_gradient != nullptr) {
    kernels::multiply({.out = vector_gradient, .addend = vector_gradient}, {pulls, 1, 2}, rows, 2, row_count, step);
  }
}

void Attention::marginal_shares(int row, int nodes, float* shares) const {
  const float* scores = scores_.data();
  const float* own = scores + row * score_step;
  for (int node = 0; node < nodes; ++node) {
    const float logit = leaky(own[as_target] + scores[node * score_step + as_source]);
    shares[node] = std::min(logit - own[top_logit], most_attention_lead);
  }
  kernels::exponentiate(shares, nodes);
  for (int node = 0; node < nodes; ++node) shares[node] *= own[inverse_sum];
}

}  // namespace graphveil::gnn
