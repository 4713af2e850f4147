#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "graphveil/gnn/sample.hpp"

namespace graphveil::gnn {

/// One step of Adam with L2 weight decay, as torch.optim.Adam takes it.
struct AdamStep {
  static constexpr float beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-8F, weight_decay = 1e-4F;
  float step_size = 0;   ///< rate / (1 - beta1^t)
  float correction = 0;  ///< 1 / sqrt(1 - beta2^t)
};

struct Wanted {
  bool pairs = false;
  bool features = false;
};

/// The gradients of one graph's loss with respect to that graph.
struct Sensitivity {
  /// Nodes x nodes. Entry (i, j), for i != j, is for the weight (1 on an edge, else 0) with which i hears j.
  std::vector<float> pairs;
  std::vector<float> features;  ///< Rows x features. A row has the sum over its nodes.
};

/// Holds a program's weights and optimiser state, and runs it. The loss is the mean cross-entropy.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Whether samples may have merged rows, except for the sensitivity to pairs.
  [[nodiscard]] virtual bool merges() const = 0;
  /// For a sample that will be used often, and not change.
  virtual void make_resident(Sample& /*sample*/) const {}
  [[nodiscard]] virtual std::vector<float> weights() const = 0;
  virtual void set_weights(std::span<const float> weights) = 0;

  /// Returns the loss and keeps its gradient. `keep` holds dropout's factors: a padded row for each graph, or nothing.
  virtual float backward(Batch batch, std::span<const float> keep) = 0;
  [[nodiscard]] virtual std::vector<float> gradient() const = 0;
  virtual void update(const AdamStep& step) = 0;

  /// Graphs x classes.
  virtual std::vector<float> logits(Batch batch) = 0;
  /// Several threads may call this at once.
  virtual Sensitivity sensitivity(const Sample& sample, Wanted wanted) = 0;
};

struct BackendKind {
  static constexpr const char* kind = "backend";
  std::function<std::unique_ptr<Backend>(const Program&)> make;
};
using Backends = Registry<BackendKind>;

/// Keeps LibTorch, OpenMP and MKL to the calling thread. Results would otherwise depend on the number of cores.
void use_one_thread();

std::string torch_version();

/// In place. LibTorch's vector code, which a build without the fused kernels has too.
void exponentiate(std::span<float> values);

/// The loss of one graph in double precision, by the ATen back end, for any real weights on its node pairs.
/// Tests difference it, since it is the function whose derivatives `Backend::gradient` and `Backend::sensitivity` give.
double relaxed_loss(const Program& program, std::span<const double> weights, std::span<const double> pairs,
                    std::span<const double> features, int label);

}  // namespace graphveil::gnn
