#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>

#include "gnn/fused/engine.hpp"
#include "gnn/tensors.hpp"

namespace graphveil::gnn {
namespace {

using at::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Weight decay drives unused weights through the denormal range, where some processors are 100 times slower.
struct FlushDenormals {
  FlushDenormals() { at::Context::setFlushDenormal(true); }
  ~FlushDenormals() { at::Context::setFlushDenormal(false); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
};

struct Work {
  Engine* engine;
  Batch batch;
  std::span<const float> keep;
};

/// The whole network and its loss as one node of the autograd graph. The gradient is worked out during the forward
/// call, while each chunk's activations are in cache, and the backward call only scales it.
struct FusedLoss : torch::autograd::Function<FusedLoss> {
  static Tensor forward(AutogradContext* context, const Tensor& weights, const Work& work) {
    const Tensor gradient = at::empty(weights.sizes());
    Tensor loss = at::empty({});
    *loss.data_ptr<float>() = work.engine->loss_and_gradient(work.batch, work.keep, gradient.data_ptr<float>());
    context->saved_data["gradient"] = gradient;
    return loss;
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    return {context->saved_data["gradient"].toTensor().mul(upstream[0]), Tensor()};
  }
};

class FusedBackend final : public Backend {
 public:
  explicit FusedBackend(const Program& program)
      : weights_(at::zeros({program.weight_count}).requires_grad_()),
        mean_(program.weight_count),
        square_(program.weight_count),
        engine_(program, weights_.const_data_ptr<float>()) {}

  [[nodiscard]] bool merges() const override { return true; }
  [[nodiscard]] std::vector<float> weights() const override { return to_vector(weights_); }
  [[nodiscard]] std::vector<float> gradient() const override { return to_vector(gradient_); }

  void set_weights(std::span<const float> weights) override {
    std::ranges::copy(weights, weights_.data_ptr<float>());
    engine_.weights_changed();
  }

  float backward(Batch batch, std::span<const float> keep) override {
    const FlushDenormals flush;
    const Tensor loss = FusedLoss::apply(weights_, Work{&engine_, batch, keep});
    gradient_ = torch::autograd::grad({loss}, {weights_})[0];
    return *loss.const_data_ptr<float>();
  }

  void update(const AdamStep& step) override {
    const FlushDenormals flush;
    kernels::adam(weights_.data_ptr<float>(), gradient_.const_data_ptr<float>(), mean_.data(), square_.data(),
                  mean_.size(), step);
    engine_.weights_changed();
  }

  std::vector<float> logits(Batch batch) override {
    const FlushDenormals flush;
    return engine_.logits(batch);
  }

  Sensitivity sensitivity(const Sample& sample, Wanted wanted) override {
    const FlushDenormals flush;
    return engine_.sensitivity(sample, wanted);
  }

 private:
  Tensor weights_, gradient_;
  hwy::AlignedVector<float> mean_, square_;
  Engine engine_;
};

const bool registered =
    Backends::add("fused", {[](const Program& program) { return std::make_unique<FusedBackend>(program); }});

}  // namespace
}  // namespace graphveil::gnn
