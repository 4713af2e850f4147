#pragma once

#include <ATen/ATen.h>
#include <ATen/core/grad_mode.h>

#include <functional>

#include "graphveil/core/random.hpp"
#include "graphveil/graph/features.hpp"

namespace graphveil::detect {

using at::Tensor;

/// A few graphs side by side, small enough for the dense matrices that the detectors are stated in.
struct Block {
  Tensor features;   ///< One-hot, or attributes at mean 0 and variance 1 over the whole set.
  Tensor adjacency;  ///< Nodes x nodes.
  Tensor together;   ///< 1 for two nodes of one graph. Other pairs are known to be no edges, and count in no loss.

  [[nodiscard]] int64_t nodes() const { return features.size(0); }
};

/// A set, dealt into blocks at random. A graph that is too large for one is cut into connected pieces.
class Blocks {
 public:
  Blocks(const GraphViews& graphs, int64_t seed);

  [[nodiscard]] size_t size() const { return blocks_.size(); }
  [[nodiscard]] int64_t width() const { return encoding_.width; }
  [[nodiscard]] Block load(size_t index) const;

  /// For all nodes of the set in order, from `errors`, which gives a vector for a block. If it gives a matrix, each
  /// of its columns is scaled to a sum of 1 over the set, and a node gets their mean: the scores of ONE and DONE.
  [[nodiscard]] std::vector<double> score(const std::function<Tensor(const Block&)>& errors) const;

 private:
  struct Piece {
    size_t graph;
    std::vector<int> nodes;
  };

  GraphViews graphs_;
  Encoding encoding_;
  std::vector<AttributeRange> ranges_;
  std::vector<std::vector<Piece>> blocks_;
};

Tensor uniform(int64_t rows, int64_t columns, double bound, Random& random);

/// The squared norm of each row.
inline Tensor row_squares(const Tensor& rows) { return rows.square().sum(1); }

/// The weights log(1 / o) of ONE and DONE, where o is a node's share of the errors, scaled to a mean of 1.
Tensor trust(const Tensor& errors);

}  // namespace graphveil::detect
