// The baseline: spends the whole budget on node pairs drawn uniformly.
#include "graphveil/core/random.hpp"

#include <algorithm>
#include <set>

#include "graphveil/cloak/cloak.hpp"

namespace graphveil::cloak {
namespace {

std::vector<Edits> craft(const Request& request) {
  std::vector<Edits> all(request.graphs.size());
  for (size_t index = 0; index < all.size(); ++index) {
    Random random(request.seed(), "random flips", index);
    const size_t nodes = request.graphs[index]->nodes();
    const size_t count = std::min<size_t>(request.budget(index), nodes * (nodes - 1) / 2);
    std::set<Pair> flips;
    while (flips.size() < count) {
      const int first = random.below(nodes);
      const int second = random.below(nodes);
      if (first != second) flips.insert(Pair::of(first, second));
    }
    all[index].flips.assign(flips.begin(), flips.end());
  }
  return all;
}

const bool registered = Cloaks::add("random", {.parameters = budget_parameters, .craft = craft});

}  // namespace
}  // namespace graphveil::cloak
