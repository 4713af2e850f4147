#pragma once

#include <map>

#include "detect/blocks.hpp"
#include "graphveil/detect/detector.hpp"

namespace graphveil::detect {

/// What the neural detectors have in common: named weights that come into being on first use, and their training.
class Network {
 public:
  explicit Network(const Record& settings);

  /// Starts as Glorot has it.
  const Tensor& weight(const std::string& name, int64_t rows, int64_t columns);
  /// To the hidden width, unless `outputs` is given.
  Tensor linear(const std::string& name, const Tensor& rows, int64_t outputs = 0);
  /// Two layers with a ReLU between them. With `links`, each is a GCN layer over that normalised matrix.
  Tensor two_layers(const std::string& name, const Tensor& rows, const Tensor& links = {}, int64_t outputs = 0);

  /// Adam, with a block for each step.
  void train(const Blocks& blocks, const std::function<Tensor(const Block&)>& loss);

  Random random;
  const int64_t width;

 private:
  struct Weight {
    Tensor value, mean, square;
  };

  const Record& settings_;
  std::map<std::string, Weight> weights_;
};

/// D^-1/2 (A + I) D^-1/2, for the last two dimensions.
Tensor normalised(const Tensor& adjacency);

/// DOMINANT's score, from a block's embedding: the mean of the norms of a node's two reconstruction errors.
Tensor reconstruction_errors(Network& network, const Block& block, const Tensor& links, const Tensor& embedding);

/// For a `Method`, which is built from a network, and has the `loss` and the `errors` of a block.
template <class Method>
Detector neural() {
  return {[](const GraphViews& graphs, const Record& settings) {
    const Blocks blocks(graphs, settings.integer("seed"));
    Network network(settings);
    Method method{network};
    network.train(blocks, [&](const Block& block) { return method.loss(block); });
    return blocks.score([&](const Block& block) { return method.errors(block); });
  }};
}

}  // namespace graphveil::detect
