#pragma once

#include <vector>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::ppda {

struct KnownPair {
  int client, other;
  double distance;
};

/// What one rank of the server knows: the messages of its share of the clients.
struct Observations {
  int64_t clients = 0;  ///< On all ranks.
  parallel::Range own;
  numeric::Matrix distances;     ///< Own clients x anchors; NaN where one is missing.
  std::vector<KnownPair> pairs;  ///< By own client. The other's rank lists the pair too.
  double noise = 0;              ///< Each distance to an anchor is too long by a draw from [0, noise].
};

/// The affine span of the anchors, as the server knows it.
struct Frame {
  explicit Frame(const numeric::Matrix& coordinates);

  numeric::RowVector centre;
  numeric::Matrix anchors;  ///< Centred.
  numeric::Svd svd;         ///< Of `anchors`.

  [[nodiscard]] numeric::Index rank() const { return svd.values.size(); }
  [[nodiscard]] bool spans_everything() const { return rank() == anchors.cols(); }
};

}  // namespace graphveil::ppda
