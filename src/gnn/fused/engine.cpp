#include "gnn/fused/engine.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace graphveil::gnn {
namespace {

/// A chunk's slots hold about this many floats each, which keeps them all in the second-level cache.
constexpr size_t floats_in_chunk = 4096;

void apply_dropout(float* out, const float* in, const float* keep, size_t count) {
  if (keep == nullptr) {
    std::copy_n(in, count, out);
  } else {
    std::transform(in, in + count, keep, out, std::multiplies());
  }
}

float* copy_without_padding(const float* matrix, size_t rows, int columns, float* to) {
  for (size_t row = 0; row < rows; ++row) to = std::copy_n(matrix + row * padded(columns), columns, to);
  return to;
}

}  // namespace

Engine::Engine(Program program, const float* weights)
    : program_(std::move(program)),
      weights_(weights),
      values_(program_.slots.size()),
      gradients_(program_.slots.size()),
      transposed_(program_.operations.size()),
      attention_(program_.operations.size()),
      medians_(program_.operations.size()) {}

void Engine::load(Batch& rest) {
  if (std::exchange(stale_, false)) {
    first_layer_transposed_ = false;
    for (size_t index = 0; index < transposed_.size(); ++index) {
      const Operation& operation = program_.operations[index];
      const Block& block = operation.weight;
      if (block.rows > 0 && operation.input != 0) {
        transposed_[index].transpose(weights_ + block.offset, block.rows, block.columns);
      }
    }
  }

  constexpr size_t fewest_rows = 64;  // below this, a wide layer's weights are not reused enough
  const size_t enough = std::max(floats_in_chunk / step_of(1), fewest_rows);
  size_t graphs = 0;
  size_t rows = 0;
  while (graphs < rest.size() && rows < enough) rows += rest[graphs++]->rows();
  chunk_ = rest.first(graphs);
  rest = rest.subspan(graphs);

  const bool one_hot = !chunk_[0]->tokens.empty();
  graph_of_row_.resize(rows);
  pool_shares_.resize(rows);
  tokens_.resize(one_hot ? rows : 0);
  token_known_.resize(tokens_.size());
  for (size_t slot = one_hot ? 1 : 0; slot < values_.size(); ++slot) values_[slot].fit(rows_of(slot) * step_of(slot));

  const size_t features = program_.slots[0].width;
  size_t at = 0;
  for (int graph = 0; graph < std::ssize(chunk_); ++graph) {
    const Sample& sample = *chunk_[graph];
    const float share = program_.mean_readout ? 1 / static_cast<float>(sample.nodes) : 1;
    for (size_t row = 0; row < sample.members.size(); ++row, ++at) {
      graph_of_row_[at] = graph;
      pool_shares_[at] = share * sample.members[row];
      if (one_hot) {
        tokens_[at] = std::max(sample.tokens[row], 0);
        token_known_[at] = sample.tokens[row] >= 0 ? 1 : 0;
      } else {
        std::copy_n(&sample.features[row * features], features, values_[0].data() + at * step_of(0));
      }
    }
  }
}

void Engine::aggregate(const kernels::Output& output, Rule rule, bool transposed, const float* rows,
                       size_t step) const {
  size_t first = 0;
  for (const Sample* sample : chunk_) {
    const size_t size = sample->rows();
    if (sample->is_dense()) {
      kernels::multiply(output.skip(first),
                        kernels::square(sample->matrices[static_cast<int>(rule)].data(), size, transposed),
                        rows + first, size, size, step);
    } else {
      const std::vector<float>& weights = (transposed ? sample->transposed : sample->weights)[static_cast<int>(rule)];
      kernels::multiply_sparse(output.skip(first), {sample->offsets.data(), sample->columns.data(), weights.data()},
                               rows + first, size, step);
    }
    first += sample->rows() * step;
  }
}

void Engine::forward(const float* keep) {
  for (size_t index = 0; index < program_.operations.size(); ++index) {
    const Operation& operation = program_.operations[index];
    const kernels::Output output{values_[index + 1].data(),
                                 operation.bias.rows > 0 ? weights_ + operation.bias.offset : nullptr,
                                 operation.addend != none ? values_[operation.addend].data() : nullptr, operation.relu};
    const float* input = values_[operation.input].data();
    const float* weight = weights_ + operation.weight.offset;
    const size_t rows = rows_of(operation.input);
    const size_t step = step_of(index + 1);
    switch (operation.kind) {
      case Kind::linear:
        if (looks_up(operation)) {
          kernels::gather(output, tokens_.data(), token_known_.data(), weight, rows, step);
        } else {
          kernels::multiply(output, {input, step_of(operation.input), 1}, weight, rows, operation.weight.rows, step);
        }
        break;
      case Kind::aggregate:
        aggregate(output, operation.rule, false, input, step);
        break;
      case Kind::attend:
        attention_[index].forward(output, chunk_, input, transposed_[index].data(), operation.weight.columns);
        break;
      case Kind::soft_median:
        medians_[index].forward(output, chunk_, input, program_.slots[index + 1].width);
        break;
      case Kind::pool:
        std::fill_n(output.out, chunk_.size() * step, 0.0F);
        kernels::scatter(output.out, graph_of_row_.data(), pool_shares_.data(), input, rows, step);
        break;
      case Kind::dropout:
        apply_dropout(output.out, input, keep, rows * step);
        break;
    }
  }
}

float Engine::cross_entropy(float scale) {
  const int classes = program_.classes();
  const size_t step = padded(classes);
  float loss = 0;
  float* gradient = gradients_.back().fit(chunk_.size() * step);
  const float* logits = values_.back().data();
  for (const Sample* sample : chunk_) {
    const float top = *std::max_element(logits, logits + classes);
    float others = 0;
    for (int k = 0; k < classes; ++k) {
      gradient[k] = std::exp(logits[k] - top);
      if (k != sample->label) others += gradient[k];
    }
    const float sum = others + gradient[sample->label];
    loss += std::log(sum) + top - logits[sample->label];
    // Not p - 1, which is zero in floats for a confident model, whose gradients a cloak still has to rank.
    gradient[sample->label] = -others;
    for (int k = 0; k < classes; ++k) gradient[k] *= scale / sum;
    logits += step;
    gradient += step;
  }
  return loss;
}

kernels::Output Engine::into_gradient(int slot) {
  float* gradient = gradients_[slot].fit(rows_of(slot) * step_of(slot));
  return {.out = gradient, .addend = std::exchange(has_gradient_[slot], 1) != 0 ? gradient : nullptr};
}

void Engine::backward_linear(size_t index, const kernels::Output& output, const Targets& targets) {
  const Operation& operation = program_.operations[index];
  const Block& block = operation.weight;
  const float* gradient = gradients_[index + 1].data();
  const size_t rows = rows_of(operation.input);
  const size_t step = step_of(index + 1);
  if (targets.weights != nullptr) {
    float* sum = targets.weights + block.offset;
    if (looks_up(operation)) {
      kernels::scatter(sum, tokens_.data(), token_known_.data(), gradient, rows, step);
    } else {
      kernels::multiply({.out = sum, .addend = sum}, {values_[operation.input].data(), 1, step_of(operation.input)},
                        gradient, block.rows, rows, step);
    }
  }
  if (output.out == nullptr) return;
  if (operation.input == 0 && !first_layer_transposed_) {
    transposed_[index].transpose(weights_ + block.offset, block.rows, block.columns);
  }
  kernels::multiply(output, {gradient, step, 1}, transposed_[index].data(), rows, block.columns,
                    step_of(operation.input));
}

void Engine::backward(const float* keep, const Targets& targets) {
  has_gradient_.assign(values_.size(), 0);
  const auto weight_gradient = [&](const Block& block) {
    return targets.weights != nullptr && block.rows > 0 ? targets.weights + block.offset : nullptr;
  };
  for (size_t index = program_.operations.size(); index-- > 0;) {
    const Operation& operation = program_.operations[index];
    float* gradient = gradients_[index + 1].data();
    const float* input = values_[operation.input].data();
    const size_t rows = rows_of(index + 1);
    const size_t step = step_of(index + 1);
    if (operation.relu || operation.bias.rows > 0) {
      kernels::undo_output(gradient, operation.relu ? values_[index + 1].data() : nullptr,
                           weight_gradient(operation.bias), rows, step);
    }
    if (operation.addend != none) kernels::add(into_gradient(operation.addend), gradient, rows * step);
    const auto output = operation.input != 0 || targets.features ? into_gradient(operation.input) : kernels::Output{};
    const int width = program_.slots[index + 1].width;
    switch (operation.kind) {
      case Kind::linear:
        backward_linear(index, output, targets);
        break;
      case Kind::aggregate:
        aggregate(output, operation.rule, true, gradient, step);
        break;
      case Kind::attend:
        attention_[index].backward(output, weight_gradient(operation.weight), chunk_, gradient, input,
                                   weights_ + operation.weight.offset, width);
        break;
      case Kind::soft_median:
        medians_[index].backward(output, chunk_, gradient, input, width);
        break;
      case Kind::pool:
        kernels::gather(output, graph_of_row_.data(), pool_shares_.data(), gradient, graph_of_row_.size(), step);
        break;
      case Kind::dropout:
        apply_dropout(output.out, gradient, keep, rows * step);
        break;
    }
    if (targets.pairs != nullptr && (operation.kind == Kind::aggregate || operation.kind == Kind::attend)) {
      pair_gradient_.add(targets.pairs, *chunk_[0], operation, attention_[index], gradient, input, width);
    }
  }
  first_layer_transposed_ = first_layer_transposed_ || targets.features;
}

float Engine::loss_and_gradient(Batch batch, std::span<const float> keep, float scale, float* gradient) {
  std::fill_n(gradient, program_.weight_count, 0.0F);
  float loss = 0;
  for (Batch rest = batch; !rest.empty();) {
    const float* factors =
        keep.empty() ? nullptr : &keep[(batch.size() - rest.size()) * padded(program_.hidden_width())];
    load(rest);
    forward(factors);
    loss += cross_entropy(scale);
    backward(factors, {.weights = gradient});
  }
  return loss;
}

void Engine::logits(Batch batch, float* logits) {
  while (!batch.empty()) {
    load(batch);
    forward(nullptr);
    logits = copy_without_padding(values_.back().data(), chunk_.size(), program_.classes(), logits);
  }
}

Sensitivity Engine::sensitivity(const Sample& sample, Wanted wanted) {
  const std::array alone = {&sample};
  Batch rest = alone;
  load(rest);
  forward(nullptr);
  cross_entropy(1);
  const size_t pair_count = wanted.pairs ? static_cast<size_t>(sample.nodes) * padded(sample.nodes) : 0;
  std::fill_n(pairs_.fit(pair_count), pair_count, 0.0F);
  backward(nullptr, {.pairs = wanted.pairs ? pairs_.data() : nullptr, .features = wanted.features});
  const auto without_padding = [&](const float* matrix, int columns) {
    std::vector<float> result(sample.members.size() * columns);
    copy_without_padding(matrix, sample.rows(), columns, result.data());
    return result;
  };
  Sensitivity result;
  if (wanted.pairs) result.pairs = without_padding(pairs_.data(), sample.nodes);
  if (wanted.features) result.features = without_padding(gradients_[0].data(), program_.slots[0].width);
  return result;
}

}  // namespace graphveil::gnn
