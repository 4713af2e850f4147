#include "graphveil/gnn/program.hpp"

#include <cmath>

#include "graphveil/core/random.hpp"

namespace graphveil::gnn {

std::vector<Block> Program::blocks() const {
  std::vector<Block> all;
  for (const Operation& operation : operations) {
    for (const Block& block : {operation.weight, operation.bias}) {
      if (block.rows > 0) all.push_back(block);
    }
  }
  return all;
}

std::vector<float> Program::initial_weights(int64_t seed) const {
  Random random(seed, "weights");
  std::vector<float> weights(weight_count);
  for (const Block& block : blocks()) {
    for (int row = 0; row < block.rows; ++row) {
      for (int column = 0; column < block.columns; ++column) {
        weights[block.offset + row * padded(block.columns) + column] =
            block.bound * static_cast<float>(2 * random.uniform() - 1);
      }
    }
  }
  return weights;
}

Builder::Builder(int features, int width) : width_(width) { program_.slots.push_back({features, false}); }

Block Builder::allocate(int rows, int columns, double bound) {
  constexpr int64_t most_weights = 1 << 28;
  const int64_t end = program_.weight_count + int64_t{rows} * padded(columns);
  require(end <= most_weights, "the network has more than {} weights", most_weights);
  return {std::exchange(program_.weight_count, static_cast<int>(end)), rows, columns, static_cast<float>(bound)};
}

int Builder::append(Operation operation, Finish finish) {
  if (finish.addend == 0 || (operation.input == 0 && operation.kind != Kind::linear)) {
    throw std::logic_error("only a linear operation may read node features");
  }
  if (finish.bias) operation.bias = allocate(1, width_, bias_bound_);
  operation.addend = finish.addend;
  operation.relu = finish.relu;
  program_.slots.push_back({width_, operation.kind == Kind::pool || program_.slots[operation.input].per_graph});
  program_.operations.push_back(operation);
  return static_cast<int>(program_.operations.size());
}

int Builder::linear(int input, Start start, Finish finish) {
  const int inputs = program_.slots[input].width;
  const double bound = start == Start::glorot ? std::sqrt(6.0 / (inputs + width_)) : 1 / std::sqrt(inputs);
  bias_bound_ = start == Start::glorot ? 0 : bound;
  return append({.kind = Kind::linear, .input = input, .weight = allocate(inputs, width_, bound)}, finish);
}

int Builder::aggregate(int input, Rule rule, Finish finish) {
  return append({.kind = Kind::aggregate, .input = input, .rule = rule}, finish);
}

int Builder::attend(int input, Finish finish) {
  const Block vectors = allocate(2, width_, std::sqrt(6.0 / (1 + width_)));
  return append({.kind = Kind::attend, .input = input, .rule = Rule::sum, .weight = vectors}, finish);
}

int Builder::soft_median(int input, Finish finish) {
  return append({.kind = Kind::soft_median, .input = input, .rule = Rule::symmetric}, finish);
}

Program Builder::finish(int input, int classes, bool mean_readout, float dropout) && {
  int slot = linear(append({.kind = Kind::pool, .input = input}, {}), Start::fan_in, {.bias = true, .relu = true});
  if (dropout > 0) slot = append({.kind = Kind::dropout, .input = slot}, {});
  width_ = classes;
  linear(slot, Start::fan_in, {.bias = true});
  program_.mean_readout = mean_readout;
  program_.dropout = dropout;
  return std::move(program_);
}

Parameters Architecture::parameters() {
  const Architecture usual;
  return {choice("model", usual.model, Models::names(), "the victim's kind of layer"),
          {"width", usual.width, "features in each hidden layer", 1, 4096},
          {"depth", usual.depth, "graph layers", 1, 64},
          choice("readout", "mean", {"mean", "sum"}, "how nodes are pooled into a graph")};
}

Architecture Architecture::from(const Record& settings) {
  return {settings.text("model"), settings.count("width"), settings.count("depth"), settings.text("readout") == "mean"};
}

void require_pair_gradients(const std::string& model, std::string_view user) {
  require(Models::get(model).has_pair_gradients, "{} needs gradients for node pairs, which the model {} does not have",
          user, model);
}

Program build_program(const Architecture& architecture, int features, int classes) {
  const Model& model = Models::get(architecture.model);
  Builder builder(features, architecture.width);
  int slot = 0;
  for (int layer = 0; layer < architecture.depth; ++layer) slot = model.layer(builder, slot);
  return std::move(builder).finish(slot, classes, architecture.mean_readout, model.dropout);
}

}  // namespace graphveil::gnn
