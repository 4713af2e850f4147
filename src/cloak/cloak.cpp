#include "graphveil/cloak/cloak.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/core/random.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::cloak {

int Request::budget(size_t graph) const { return budget_from(settings).of(*graphs[graph]); }

std::vector<Edits> craft(const std::string& method, const Request& request) {
  std::vector<Edits> all = Cloaks::get(method).craft(request);
  threads::for_each(request.allows ? all.size() : 0, [&](size_t graph) {
    if (request.allows(graph, all[graph])) return;
    const Edits wanted = std::exchange(all[graph], {});
    const auto keep_allowed = [&](const auto& offered, auto& kept) {
      for (const auto& edit : offered) {
        kept.push_back(edit);
        if (!request.allows(graph, all[graph])) kept.pop_back();
      }
    };
    keep_allowed(wanted.relabels, all[graph].relabels);
    keep_allowed(wanted.flips, all[graph].flips);
  });
  return all;
}

Parameters all_parameters() {
  Parameters all = budget_parameters();
  for (const std::string& method : Cloaks::names()) all = all + Cloaks::get(method).parameters();
  return all;
}

Parameters budget_parameters() {
  return {{"budget", 0.05, "beta: a graph may get floor(min(edge_share * edges, beta * nodes^2)) edits", 0, 1},
          {"edge_share", 0.0, "see budget; 0 takes twice the budget", 0, 2},
          {"min_edits", 0, "lifts the budget of small graphs to this many edits", 0, 1e6}};
}

Budget budget_from(const Record& settings) {
  const double beta = settings.real("budget");
  const double edge_share = settings.real("edge_share");
  return {beta, edge_share > 0 ? edge_share : 2 * beta, settings.count("min_edits")};
}

std::vector<int> poisoned(size_t count, double rate, int64_t seed) {
  std::vector<int> chosen = Random(seed, "poisoned").permutation(count);
  chosen.resize(std::lround(rate * static_cast<double>(count)));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace graphveil::cloak
