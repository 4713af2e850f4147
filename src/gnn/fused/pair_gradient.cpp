// With g the gradient of an operation's output, z its input, w its weights and T = g z', the gradient for the
// weight with which i hears j is
//   sum:        T_ij
//   mean:       (T_ij - sum_k w_ik T_ik) / degree_i
//   attention:  (T_ij - sum_k w_ik T_ik) exp(e_ij) / sum_k exp(e_ik)
//   symmetric:  s_i s_j T_ij - s_i^2 / 2 (sum_k w_ik T_ik + sum_k w_ki T_ki),  with s = 1 / sqrt(1 + degree).
#include "gnn/fused/pair_gradient.hpp"

#include <algorithm>
#include <cmath>

namespace graphveil::gnn {

void PairGradient::add(float* pairs, const Sample& sample, const Operation& operation, const Attention& attention,
                       const float* gradient, const float* rows, int width) {
  const int nodes = sample.nodes;
  const size_t step = padded(nodes);
  const bool attends = operation.kind == Kind::attend;
  const bool symmetric = !attends && operation.rule == Rule::symmetric;
  const bool mean = !attends && operation.rule == Rule::mean;
  float* dots = dots_.fit(nodes * step);
  kernels::multiply({dots}, {gradient, static_cast<size_t>(padded(width)), 1},
                    transposed_.transpose(rows, nodes, width), nodes, width, step);

  float* shifts = shifts_.fit(nodes);
  std::fill_n(shifts, nodes, 0.0F);
  const bool by_place = attends && sample.is_dense();
  const float* weights = attends ? attention.shares() : sample.weights[static_cast<int>(operation.rule)].data();
  for (int row = 0; row < nodes && (attends || symmetric || mean); ++row) {
    for (int entry = sample.offsets[row]; entry < sample.offsets[row + 1]; ++entry) {
      const size_t place = row * step + sample.columns[entry];
      const float term = weights[by_place ? place : entry] * dots[place];
      shifts[row] += term;
      if (symmetric) shifts[sample.columns[entry]] += term;
    }
  }

  float* factors = factors_.fit(step);
  for (int node = 0; node < nodes; ++node) factors[node] = symmetric ? 1 / std::sqrt(1 + sample.degrees[node]) : 1;
  for (int row = 0; row < nodes; ++row) {
    if (attends) attention.marginal_shares(row, nodes, factors);
    const float scale = symmetric ? factors[row] : 1 / (mean ? std::max(sample.degrees[row], 1.0F) : 1);
    const float inner = symmetric ? 0 : shifts[row];
    const float outer = symmetric ? scale * scale / 2 * shifts[row] : 0;
    const float* from = dots + row * step;
    float* to = pairs + row * step;
#pragma omp simd
    for (size_t node = 0; node < step; ++node) to[node] += scale * factors[node] * (from[node] - inner) - outer;
    to[row] = 0;
  }
}

}  // namespace graphveil::gnn
