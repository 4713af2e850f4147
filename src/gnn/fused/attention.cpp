#include "gnn/fused/attention.hpp"

#include <algorithm>

namespace graphveil::gnn {
namespace {

using enum kernels::Score;
using kernels::score_step;

size_t entries_of(const Sample& sample) {
  return sample.is_dense() ? sample.members.size() * padded(sample.rows()) : sample.columns.size();
}

}  // namespace

kernels::Audience Attention::audience_of(const Sample& sample, const float* scores) {
  constexpr int counts = static_cast<int>(Rule::sum);
  const size_t rows = sample.rows();
  if (sample.is_dense()) {
    float* sources = sources_.fit(rows);
    for (size_t row = 0; row < rows; ++row) sources[row] = scores[row * score_step + as_source];
    return {rows, nullptr, sample.matrices[counts].data(), sources};
  }
  std::ranges::transform(sample.columns, sources_.fit(sample.columns.size()),
                         [&](int column) { return scores[column * score_step + as_source]; });
  return {rows, sample.offsets.data(), sample.weights[counts].data(), sources_.data()};
}

void Attention::mix(const kernels::Output& output, const Sample& sample, const float* shares, bool transposed,
                    const float* rows, size_t step) {
  const size_t size = sample.rows();
  if (sample.is_dense()) {
    kernels::multiply(output, kernels::square(shares, size, transposed), rows, size, size, step);
    return;
  }
  if (transposed)
    std::ranges::transform(sample.reverse, transposed_.fit(sample.reverse.size()),
                           [&](int entry) { return shares[entry]; });
  kernels::multiply_sparse(output,
                           {sample.offsets.data(), sample.columns.data(), transposed ? transposed_.data() : shares},
                           rows, size, step);
}

void Attention::forward(const kernels::Output& output, Batch chunk, const float* rows, const float* transposed,
                        int width) {
  const size_t row_count = size_of(chunk).rows;
  const size_t step = padded(width);
  size_t entries = 0;
  for (const Sample* sample : chunk) entries += entries_of(*sample);
  float* scores = scores_.fit(row_count * score_step);
  float* shares = shares_.fit(entries);
  kernels::multiply({scores}, {rows, step, 1}, transposed, row_count, width, score_step);

  size_t first = 0;
  for (const Sample* sample : chunk) {
    kernels::attend(shares, scores, audience_of(*sample, scores));
    mix(output.skip(first), *sample, shares, false, rows + first, step);
    first += sample->rows() * step;
    scores += sample->rows() * score_step;
    shares += entries_of(*sample);
  }
}

void Attention::find_pulls(size_t first, const Sample& sample, const float* shares, const float* gradient,
                           const float* rows, int width) {
  const size_t step = padded(width);
  const size_t size = sample.rows();
  const size_t dense_step = padded(sample.rows());
  const float* scores = scores_.data() + first * score_step;
  float* dots = dots_.fit(entries_of(sample));
  float* pulls = pulls_.fit(entries_of(sample));
  float* sums = score_gradients_.data() + 2 * first;
  if (sample.is_dense()) {
    kernels::multiply({dots}, {gradient, step, 1}, transposed_.transpose(rows, sample.rows(), width), size, width,
                      dense_step);
  } else {
    kernels::dot_entries(dots, {sample.offsets.data(), sample.columns.data(), nullptr}, gradient, rows, size, step);
  }
  kernels::undo_attention(pulls, dots, sums + as_target, shares, scores, audience_of(sample, scores));
  if (sample.is_dense()) {
    const float one = 1;  // as a row of ones, it sums the columns
    kernels::multiply({dots}, {&one, 0, 0}, pulls, 1, size, dense_step);
    for (size_t row = 0; row < size; ++row) sums[2 * row + as_source] = dots[row];
  } else {
    for (const size_t column : sample.columns) sums[2 * column + as_source] += *pulls++;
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
    find_pulls(first, *sample, shares, gradient + first * step, rows + first * step, width);
    mix(output.skip(first * step), *sample, shares, true, gradient + first * step, step);
    first += sample->rows();
    shares += entries_of(*sample);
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
    const float raw = own[as_target] + scores[node * score_step + as_source];
    const float logit = std::max(raw, attention_slope * raw);
    shares[node] = std::min(logit - own[top_logit], most_attention_lead);
  }
  kernels::exponentiate(shares, nodes);
  for (int node = 0; node < nodes; ++node) shares[node] *= own[inverse_sum];
}

}  // namespace graphveil::gnn
