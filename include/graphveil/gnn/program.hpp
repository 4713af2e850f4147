#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "graphveil/core/parameter.hpp"
#include "graphveil/core/registry.hpp"

/// A network is a short list of operations on matrices ("slots"). A model describes its layer once, in these
/// terms, and each back end runs the list and differentiates it.
namespace graphveil::gnn {

/// Rows of weights and activations are padded with zeros to whole SIMD vectors.
constexpr int padded(int width) { return (width + 15) / 16 * 16; }

constexpr int none = -1;
constexpr float attention_slope = 0.2F;
/// A pair that is no edge can outscore every edge. Its gradient grows as exp(lead), so the lead is capped.
constexpr float most_attention_lead = 30;

/// A weighted median is the lowest value that has this share of the weight at or below it. Just under a half, so that
/// rounding does not decide between two equal halves.
constexpr float median_share = 0.49999F;

enum class Kind : uint8_t { linear, aggregate, attend, soft_median, pool, dropout };

enum class Rule : uint8_t {
  symmetric,  ///< Neighbours and self, each pair weighted by 1 / sqrt((1 + degree) (1 + degree')).
  sum,        ///< Neighbours and self.
  mean,       ///< Neighbours only; zero without any.
};
constexpr int rule_count = 3;

/// A matrix inside the flat weight buffer, with rows `padded(columns)` apart. It starts uniform in +-bound.
struct Block {
  int offset = 0;
  int rows = 0;
  int columns = 0;
  float bound = 0;
};

/// Operation i writes slot i + 1: relu(operation(input) + bias + addend), where each of the three is optional.
struct Operation {
  Kind kind = Kind::linear;
  int input = 0;
  Rule rule = Rule::sum;
  Block weight = {};  ///< linear: inputs x outputs. attend: the source vector above the target vector.
  Block bias = {};    ///< No rows: no bias.
  int addend = none;
  bool relu = false;
};

struct Slot {
  int width = 0;
  bool per_graph = false;  ///< One row for each graph rather than each node.
};

struct Program {
  std::vector<Slot> slots;  ///< The first holds node features and the last logits.
  std::vector<Operation> operations;
  int weight_count = 0;
  bool mean_readout = true;
  float dropout = 0;

  [[nodiscard]] int classes() const { return slots.back().width; }
  [[nodiscard]] int hidden_width() const { return slots[operations.back().input].width; }
  [[nodiscard]] std::vector<Block> blocks() const;
  [[nodiscard]] std::vector<float> initial_weights(int64_t seed) const;
};

/// PyTorch Geometric's two ways to draw a layer's weights.
enum class Start : uint8_t { glorot, fan_in };

struct Finish {
  bool bias = false;
  int addend = none;
  bool relu = false;
};

/// Appends operations to a program. Each call takes a slot and returns a new one, of the hidden width.
/// Only `linear` may read the input of a layer. A bias starts as PyTorch Geometric starts it after the last `linear`.
class Builder {
 public:
  Builder(int features, int width);
  int linear(int input, Start start, Finish finish = {});
  int aggregate(int input, Rule rule, Finish finish = {});
  /// GAT's attention, with one head, over neighbours and self.
  int attend(int input, Finish finish = {});
  /// Rule::symmetric, with less weight for a neighbour the further it is from their median (Geisler et al. 2021).
  int soft_median(int input, Finish finish = {});

  /// Adds the readout and a two-layer head.
  Program finish(int input, int classes, bool mean_readout, float dropout) &&;

 private:
  Block allocate(int rows, int columns, double bound);
  int append(Operation operation, Finish finish);

  Program program_;
  int width_;
  double bias_bound_ = 0;
};

struct Model {
  static constexpr const char* kind = "model";
  std::function<int(Builder&, int input)> layer;
  float dropout = 0;  ///< In the head.
  bool has_pair_gradients = true;
};
using Models = Registry<Model>;

struct Architecture {
  std::string model = "gcn";
  int width = 32;
  int depth = 3;
  bool mean_readout = true;

  static Parameters parameters();
  static Architecture from(const Record& settings);
};

/// Refuses a model whose loss is not differentiated for node pairs. `user` is what needs that.
void require_pair_gradients(const std::string& model, std::string_view user);

Program build_program(const Architecture& architecture, int features, int classes);

}  // namespace graphveil::gnn
