#pragma once

#include <algorithm>
#include <cmath>

#include "graphveil/graph/graph.hpp"

namespace graphveil::cloak {

/// Keeps the mean edge count and the mean density near those of the graphs so far.
class Drift {
 public:
  void begin(const Graph& graph) {
    unit_ = 1 / std::pow(graph.nodes(), 2);
    edges_ += graph.edges();
    density_ += graph.edges() * unit_;
    slack_ = std::max(slack_ - 0.002, 0.0);
  }
  [[nodiscard]] bool allows(int step) const {
    return step * (edge_change_ + step) <= (most + slack_) * edges_ &&
           step * (density_change_ + step * unit_) <= (most + slack_) * density_;
  }
  /// The step that undoes the drift so far.
  [[nodiscard]] int wanted() const { return edge_change_ / edges_ + density_change_ / density_ > 0 ? -1 : 1; }
  void add(int step) {
    edge_change_ += step;
    density_change_ += step * unit_;
  }

 private:
  static constexpr double most = 0.048;

  double unit_ = 0, edges_ = 0, density_ = 0, edge_change_ = 0, density_change_ = 0;
  double slack_ = 0.06;  ///< For the first few graphs, whose mean says little.
};

}  // namespace graphveil::cloak
