#include "graphveil/cloak/cloak.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/core/random.hpp"

namespace graphveil::cloak {

int Request::budget(size_t graph) const { return budget_from(settings).of(*graphs[graph]); }

Parameters budget_parameters() {
  return {{"budget", 0.05, "beta: a graph may get floor(min(edge_share * edges, beta * nodes^2)) edits", 0, 1},
          {"edge_share", 0.0, "see budget; 0 takes twice the budget", 0, 2}};
}

Budget budget_from(const Record& settings) {
  const double beta = settings.real("budget");
  const double edge_share = settings.real("edge_share");
  return {beta, edge_share > 0 ? edge_share : 2 * beta};
}

std::vector<int> poisoned(size_t count, double rate, int64_t seed) {
  std::vector<int> chosen = Random(seed, "poisoned").permutation(count);
  chosen.resize(std::lround(rate * static_cast<double>(count)));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace graphveil::cloak
