#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graphveil/core/random.hpp"
#include "graphveil/gnn/backend.hpp"

namespace graphveil::gnn {

const Parameter& backend_parameter();

/// Training reached a loss that is not finite.
struct Diverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Everything that fixes a network before it is trained.
struct Design {
  Architecture architecture;
  Encoding encoding;
  int classes = 2;
  std::string backend;
  int64_t seed = 0;
};

/// A network and its optimiser.
class Learner {
 public:
  explicit Learner(const Design& design);

  /// For `step` and `logits`.
  [[nodiscard]] Sample prepare(const Graph& graph) const;
  /// These stay on the back end's device, and must not be changed.
  [[nodiscard]] std::vector<Sample> prepare(const GraphViews& graphs) const;
  /// With a row for each node, as the sensitivity to pairs needs. It is also quicker to make.
  [[nodiscard]] Sample prepare_by_node(const Graph& graph) const;

  /// One step of Adam.
  void step(Batch batch, double rate);

  /// Without dropout.
  double loss(const std::vector<Sample>& samples);
  /// Samples x classes.
  std::vector<float> logits(const std::vector<Sample>& samples);

  [[nodiscard]] const Encoding& encoding() const { return encoding_; }

  Backend& backend() { return *backend_; }

 private:
  Encoding encoding_;
  Program program_;
  std::unique_ptr<Backend> backend_;
  Random dropout_;
  std::vector<float> keep_;
  int64_t steps_ = 0;
};

std::vector<const Sample*> addresses(const std::vector<Sample>& samples);

}  // namespace graphveil::gnn
