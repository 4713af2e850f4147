#pragma once

#include "graphveil/cloak/source.hpp"

/// Edits along a model's gradients, which both cloaks and adversarial training make.
namespace graphveil::cloak {

enum class Aim : int8_t { lower_loss = -1, raise_loss = 1 };

/// The pairs whose flips move the loss most, to first order.
std::vector<Pair> best_flips(gnn::Learner& model, const Graph& graph, int budget, Aim aim);

/// `pgd_steps`, `pgd_step_size` and `attribute_radius`.
Parameters descent_parameters();

/// Signed gradient steps on node features. One-hot ones are relaxed. Attributes move in units of their deviation,
/// and are projected back into a box about their start and stay within the range that the data has.
class Descent {
 public:
  Descent(const GraphViews& graphs, const Record& settings, Aim aim);

  struct Result {
    gnn::Sample sample;                 ///< With the moved features.
    std::vector<float> first_gradient;  ///< By row of the sample.
  };
  Result operator()(gnn::Learner& model, const Graph& graph) const;

 private:
  std::vector<AttributeRange> ranges_;
  int steps_;
  float step_, radius_;
};

}  // namespace graphveil::cloak
