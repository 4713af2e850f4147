// graphveil with one more cloak: the node whose number is the graph's class has its links to the last nodes flipped.
#include <algorithm>

#include "graphveil/cli/main.hpp"
#include "graphveil/cloak/cloak.hpp"

namespace {

using namespace graphveil;

Parameters parameters() { return cloak::budget_parameters() + Parameters{{"rays", 2, "star: pairs to flip", 1, 100}}; }

std::vector<Edits> craft(const cloak::Request& request) {
  std::vector<Edits> all(request.graphs.size());
  for (size_t index = 0; index < all.size(); ++index) {
    const Graph& graph = *request.graphs[index];
    const int rays = std::min({request.settings.count("rays"), request.budget(index), graph.nodes() - 1 - graph.label});
    for (int ray = 1; ray <= rays; ++ray) all[index].flips.push_back({graph.label, graph.nodes() - ray});
  }
  return all;
}

const bool registered = cloak::Cloaks::add("star", {.parameters = parameters, .craft = craft});

}  // namespace

int main(int count, char** arguments) { return graphveil::cli::main(count, arguments); }
