#pragma once

#include <span>
#include <vector>

#include "gnn/fused/median.hpp"
#include "gnn/fused/pair_gradient.hpp"

namespace graphveil::gnn {

/// Runs a program on the SIMD kernels. A batch is cut into chunks of a few graphs, and each chunk goes forward
/// through every layer, the head and the loss, and back again, while its activations are still in cache.
class Engine {
 public:
  /// `weights` must outlive the engine.
  Engine(Program program, const float* weights);

  /// To be called after each change to the weights.
  void weights_changed() { stale_ = true; }

  /// Returns the summed loss, and writes `scale` times its gradient.
  float loss_and_gradient(Batch batch, std::span<const float> keep, float scale, float* gradient);
  void logits(Batch batch, float* logits);
  Sensitivity sensitivity(const Sample& sample, Wanted wanted);

 private:
  /// What a backward pass should produce. Each may be null.
  struct Targets {
    float* weights = nullptr;
    float* pairs = nullptr;
    bool features = false;
  };

  /// Takes the next chunk off the front of `rest`.
  void load(Batch& rest);
  void forward(const float* keep);
  /// Returns the chunk's summed loss, and writes `scale` times its gradient for the logits.
  float cross_entropy(float scale);
  void backward(const float* keep, const Targets& targets);
  void backward_linear(size_t index, const kernels::Output& output, const Targets& targets);

  void aggregate(const kernels::Output& output, Rule rule, bool transposed, const float* rows, size_t step) const;
  /// Where to add a gradient for `slot`; the first writer overwrites.
  kernels::Output into_gradient(int slot);
  [[nodiscard]] size_t step_of(size_t slot) const { return padded(program_.slots[slot].width); }
  [[nodiscard]] size_t rows_of(size_t slot) const {
    return program_.slots[slot].per_graph ? chunk_.size() : graph_of_row_.size();
  }
  [[nodiscard]] bool looks_up(const Operation& operation) const { return operation.input == 0 && !tokens_.empty(); }

  Program program_;
  const float* weights_;
  bool stale_ = true;

  std::vector<Buffer> values_, gradients_;  ///< By slot.
  std::vector<char> has_gradient_;
  std::vector<Buffer> transposed_;  ///< By operation: its weights, transposed.
  std::vector<Attention> attention_;
  std::vector<SoftMedian> medians_;
  bool first_layer_transposed_ = false;
  PairGradient pair_gradient_;
  Buffer pairs_;

  Batch chunk_;
  std::vector<int> graph_of_row_, tokens_;
  std::vector<float> pool_shares_, token_known_;
};

}  // namespace graphveil::gnn
