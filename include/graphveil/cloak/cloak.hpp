#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graphveil/core/parameter.hpp"
#include "graphveil/core/registry.hpp"
#include "graphveil/graph/edits.hpp"

namespace graphveil::cloak {

/// Whether a graph may get these edits, as a molecule may only if it stays one. Threads call it at once.
using Constraint = std::function<bool(size_t graph, const Edits&)>;

/// What a cloak gets to see: the graphs that the owner releases, and never a test graph.
struct Request {
  GraphViews graphs;
  int classes = 2;
  Record settings;              ///< The cloak's own parameters and `seed`.
  Constraint allows = nullptr;  ///< A cloak need not look at it: `craft` drops the edits that break it.

  [[nodiscard]] int64_t seed() const { return settings.integer("seed"); }
  /// Only for a cloak whose parameters include `budget_parameters`.
  [[nodiscard]] int budget(size_t graph) const;
};

struct Cloak {
  static constexpr const char* kind = "method";
  /// Raise it when the edits change, so that stored cloaks are not reused.
  int version = 1;
  /// Only what the edits depend on: cells that differ in anything else share one cloak.
  std::function<Parameters()> parameters;
  /// Edits for each graph.
  std::function<std::vector<Edits>(const Request&)> craft;
  bool needs_node_features = false;
  bool needs_pair_gradients = false;  ///< Of its `source`.
};
using Cloaks = Registry<Cloak>;

std::vector<Edits> craft(const std::string& method, const Request& request);

/// Of every cloak.
Parameters all_parameters();
Parameters budget_parameters();
Budget budget_from(const Record& settings);

/// Which of `count` released graphs are cloaked at this rate, in order. A lower rate gives a subset of a higher one's.
std::vector<int> poisoned(size_t count, double rate, int64_t seed);

}  // namespace graphveil::cloak
