// Every operation in plain ATen on a weighted edge list, with autograd for all gradients: the reference.
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/one_hot.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/searchsorted.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/version.h>

#include <limits>

#include "gnn/tensors.hpp"
#include "graphveil/gnn/backend.hpp"
#include "graphveil/gnn/device.hpp"

namespace graphveil::gnn {
namespace {

using at::Tensor;

/// Graphs side by side. Node `targets[e]` hears node `sources[e]` with weight `links[e]`; no entry is a self loop.
struct Input {
  Tensor features, targets, sources, links, graph_of_node, labels, keep;
};

Tensor view(const Tensor& weights, const Block& block) {
  const int64_t stride = padded(block.columns);
  return weights.narrow(0, block.offset, block.rows * stride).view({block.rows, stride}).narrow(1, 0, block.columns);
}

Tensor sum_at_targets(const Input& input, const Tensor& values) {
  return values.new_zeros({input.features.size(0)}).index_add(0, input.targets, values);
}

Tensor from_neighbours(const Input& input, const Tensor& rows, const Tensor& weights) {
  return rows.new_zeros(rows.sizes())
      .index_add(0, input.targets, rows.index_select(0, input.sources) * weights.unsqueeze(1));
}

Tensor aggregate(const Input& input, const Tensor& rows, Rule rule) {
  if (rule == Rule::sum) return rows + from_neighbours(input, rows, input.links);
  const Tensor degrees = sum_at_targets(input, input.links).unsqueeze(1);
  // A clamp would put a kink at degree 1, where many nodes are.
  if (rule == Rule::mean) return from_neighbours(input, rows, input.links) / degrees.where(degrees > 0.5, 1.0);
  const Tensor scale = (degrees + 1).rsqrt();
  return scale * aggregate(input, scale * rows, Rule::sum);
}

Tensor attend(const Input& input, const Tensor& rows, const Tensor& vectors) {
  const Tensor source = rows.matmul(vectors[0]);
  const Tensor target = rows.matmul(vectors[1]);
  const Tensor own = at::leaky_relu(source + target, attention_slope);
  const Tensor scores =
      at::leaky_relu(source.index_select(0, input.sources) + target.index_select(0, input.targets), attention_slope);
  const Tensor of_edges = scores.where(input.links > 0.5, -std::numeric_limits<double>::infinity());
  const Tensor top = own.scatter_reduce(0, input.targets, of_edges, "amax").detach();
  const Tensor self = (own - top).exp();
  const Tensor shares =
      input.links * (scores - top.index_select(0, input.targets)).clamp_max(most_attention_lead).exp();
  return (self.unsqueeze(1) * rows + from_neighbours(input, rows, shares)) /
         (self + sum_at_targets(input, shares)).unsqueeze(1);
}

Tensor soft_median(const Input& input, const Tensor& rows) {
  const Tensor nodes = at::arange(rows.size(0), input.targets.options());
  const Tensor scale = (sum_at_targets(input, input.links) + 1).rsqrt();
  const Tensor targets = at::cat({input.targets, nodes});
  const Tensor sources = at::cat({input.sources, nodes});
  const Tensor weights =
      at::cat({input.links, at::ones_like(scale)}) * scale.index_select(0, targets) * scale.index_select(0, sources);
  const Tensor totals = at::zeros_like(scale).index_add(0, targets, weights);
  const Tensor heard = rows.index_select(0, sources);

  // Each column is sorted by target and then by value. In units of a target's total, the running weight then passes
  // target + median_share at that target's median.
  Tensor order = heard.argsort(int64_t{0});
  order = order.gather(0, targets.take(order).argsort(true, 0));
  const Tensor exact = weights.to(at::kDouble);
  const Tensor running =
      (exact / exact.new_zeros({rows.size(0)}).index_add(0, targets, exact).take(targets)).take(order).cumsum(0);
  const Tensor halves = (nodes.to(at::kDouble) + median_share).expand({rows.size(1), -1}).contiguous();
  const Tensor values = heard.gather(0, order.gather(0, at::searchsorted(running.t().contiguous(), halves).t()));
  // Of the nodes that tie for a median, the first gets its gradient.
  const Tensor holders = sources.unsqueeze(1).where(heard == values.index_select(0, targets), rows.size(0));
  const Tensor medians = rows.gather(
      0,
      holders.new_zeros(rows.sizes()).scatter_reduce(0, targets.unsqueeze(1).expand_as(heard), holders, "amin", false));

  const Tensor logits = -(heard - medians.index_select(0, targets)).norm(2, 1) / std::sqrt(rows.size(1));
  const Tensor top =
      at::zeros_like(scale).scatter_reduce(0, targets, logits.where(weights > 0, -1e30), "amax", false).detach();
  const Tensor shares = weights * (logits - top.take(targets)).exp();
  return at::zeros_like(rows).index_add(0, targets, heard * shares.unsqueeze(1)) *
         (totals / at::zeros_like(scale).index_add(0, targets, shares)).unsqueeze(1);
}

Tensor pool(const Input& input, const Tensor& rows, bool mean) {
  const Tensor sums = rows.new_zeros({input.labels.size(0), rows.size(1)}).index_add(0, input.graph_of_node, rows);
  return mean ? sums / input.graph_of_node.bincount().unsqueeze(1) : sums;
}

Tensor forward(const Program& program, const Tensor& weights, const Input& input) {
  std::vector<Tensor> slots = {input.features};
  for (const Operation& operation : program.operations) {
    Tensor rows = slots[operation.input];
    switch (operation.kind) {
      case Kind::linear:
        rows = rows.matmul(view(weights, operation.weight));
        break;
      case Kind::aggregate:
        rows = aggregate(input, rows, operation.rule);
        break;
      case Kind::attend:
        rows = attend(input, rows, view(weights, operation.weight));
        break;
      case Kind::soft_median:
        rows = soft_median(input, rows);
        break;
      case Kind::pool:
        rows = pool(input, rows, program.mean_readout);
        break;
      case Kind::dropout:
        if (input.keep.defined()) rows = rows * input.keep.view({rows.size(0), -1}).narrow(1, 0, rows.size(1));
        break;
    }
    if (operation.bias.rows > 0) rows = rows + view(weights, operation.bias);
    if (operation.addend != none) rows = rows + slots[operation.addend];
    slots.push_back(operation.relu ? rows.relu() : rows);
  }
  return slots.back();
}

Tensor loss_of(const Program& program, const Tensor& weights, const Input& input) {
  // Cross-entropy from the margins. The library's has the gradient p - 1, which rounds to zero for a confident model.
  const Tensor logits = forward(program, weights, input);
  const Tensor truth = input.labels.unsqueeze(1);
  return (logits - logits.gather(1, truth)).scatter(1, truth, 0).logsumexp(1).mean();
}

/// One graph on a device.
struct Resident {
  Tensor nodes;  ///< Tokens, or rows of features.
  Tensor ends;   ///< Targets above sources.
};

Resident upload(const Sample& sample, at::Device device) {
  std::vector<int64_t> ends;
  for (int node = 0; node < sample.nodes; ++node) {
    for (int entry = sample.offsets[node]; entry < sample.offsets[node + 1]; ++entry) {
      if (sample.columns[entry] != node) ends.insert(ends.end(), {node, sample.columns[entry]});
    }
  }
  const Tensor nodes = sample.tokens.empty() ? to_tensor(sample.features).view({sample.nodes, -1})
                                             : to_tensor(sample.tokens).to(at::kLong);
  return {nodes.to(device), to_tensor(ends).view({std::ssize(ends) / 2, 2}).t().contiguous().to(device)};
}

/// Of resident graphs, only their sizes and labels travel to the device.
Input collate(Batch batch, int width, at::Device device) {
  std::vector<Tensor> nodes, ends;
  std::vector<int64_t> facts;
  int64_t first = 0;
  for (const Sample* sample : batch) {
    const Resident graph =
        sample->resident ? *static_cast<const Resident*>(sample->resident.get()) : upload(*sample, device);
    nodes.push_back(graph.nodes);
    ends.push_back(graph.ends);
    facts.insert(facts.end(), {sample->label, sample->nodes, graph.ends.size(1), first});
    first += sample->nodes;
  }
  const std::vector<Tensor> by_graph = to_tensor(facts).view({-1, 4}).t().contiguous().to(device).unbind();
  Tensor rows = at::cat(nodes);
  if (rows.dim() == 1) rows = at::one_hot(rows + 1, width + 1).narrow(1, 1, width).to(at::kFloat);
  Tensor pairs = at::cat(ends, 1);
  pairs += by_graph[3].repeat_interleave(by_graph[2], 0, pairs.size(1));
  return {rows,
          pairs[0],
          pairs[1],
          rows.new_ones({pairs.size(1)}),
          at::arange(std::ssize(batch), pairs.options()).repeat_interleave(by_graph[1], 0, first),
          by_graph[0],
          {}};
}

/// Makes every ordered pair of one graph's nodes an entry, weighted by the flat square matrix `pairs`.
void link_all_pairs(Input& input, const Tensor& pairs) {
  const int64_t nodes = input.features.size(0);
  const Tensor all = at::arange(nodes * nodes, pairs.options().dtype(at::kLong));
  const Tensor off_diagonal = all.masked_select(all.remainder(nodes + 1) != 0);
  input.targets = off_diagonal.floor_divide(nodes);
  input.sources = off_diagonal.remainder(nodes);
  input.links = pairs.index_select(0, off_diagonal);
}

class AtenBackend final : public Backend {
 public:
  AtenBackend(Program program, at::Device device)
      : program_(std::move(program)),
        device_(device),
        mean_(at::zeros({program_.weight_count}, device)),
        square_(mean_.clone()) {}

  [[nodiscard]] bool merges() const override { return false; }
  void make_resident(Sample& sample) const override {
    sample.resident = std::make_shared<Resident>(upload(sample, device_));
  }
  [[nodiscard]] std::vector<float> weights() const override { return to_vector(weights_); }
  void set_weights(std::span<const float> weights) override {
    weights_ = to_tensor(weights).to(device_).requires_grad_();
  }
  [[nodiscard]] std::vector<float> gradient() const override { return to_vector(gradient_); }

  float backward(Batch batch, std::span<const float> keep) override {
    Input input = collate(batch, program_.slots[0].width, device_);
    if (!keep.empty()) input.keep = to_tensor(keep).to(device_);
    const Tensor loss = loss_of(program_, weights_, input);
    gradient_ = torch::autograd::grad({loss}, {weights_})[0];
    return loss.item<float>();
  }

  void update(const AdamStep& step) override {
    const at::NoGradGuard no_gradients;
    const Tensor decayed = gradient_.add(weights_, AdamStep::weight_decay);
    mean_.lerp_(decayed, 1 - AdamStep::beta1);
    square_.lerp_(decayed.square(), 1 - AdamStep::beta2);
    weights_.addcdiv_(mean_, square_.sqrt() * step.correction + AdamStep::epsilon, -step.step_size);
  }

  std::vector<float> logits(Batch batch) override {
    return to_vector(forward(program_, weights_.detach(), collate(batch, program_.slots[0].width, device_)));
  }

  Sensitivity sensitivity(const Sample& sample, Wanted wanted) override {
    Input input = collate(std::array{&sample}, program_.slots[0].width, device_);
    std::vector<Tensor> leaves = {input.features.requires_grad_()};
    if (wanted.pairs) {
      const int64_t nodes = sample.nodes;
      leaves.push_back(input.links.new_zeros({nodes * nodes}).index_fill(0, input.targets * nodes + input.sources, 1));
      link_all_pairs(input, leaves[1].requires_grad_());
    }
    const auto gradients = torch::autograd::grad({loss_of(program_, weights_.detach(), input)}, leaves);
    Sensitivity result;
    if (wanted.features) result.features = to_vector(gradients[0]);
    if (wanted.pairs) result.pairs = to_vector(gradients[1]);
    return result;
  }

 private:
  Program program_;
  at::Device device_;
  Tensor mean_, square_, weights_, gradient_;
};

std::unique_ptr<Backend> on_cpu(const Program& program) { return std::make_unique<AtenBackend>(program, at::kCPU); }

std::unique_ptr<Backend> on_gpu(const Program& program) {
  const int gpu = gpu_of_this_rank(at::detail::getCUDAHooks().deviceCount());
  return std::make_unique<AtenBackend>(program, at::Device(at::kCUDA, static_cast<at::DeviceIndex>(gpu)));
}

const bool registered = Backends::add("aten", {on_cpu}) && Backends::add(cuda_backend, {on_gpu});

}  // namespace

void use_one_thread() { at::set_num_threads(1); }

std::string torch_version() { return TORCH_VERSION; }

void exponentiate(std::span<float> values) { at::from_blob(values.data(), {std::ssize(values)}).exp_(); }

double relaxed_loss(const Program& program, std::span<const double> weights, std::span<const double> pairs,
                    std::span<const double> features, int label) {
  Input input;
  input.features = to_tensor(features).view({-1, program.slots[0].width});
  input.graph_of_node = at::zeros({input.features.size(0)}, at::kLong);
  input.labels = to_tensor(std::vector<int64_t>{label});
  link_all_pairs(input, to_tensor(pairs));
  return loss_of(program, to_tensor(weights), input).item<double>();
}

}  // namespace graphveil::gnn
