// The files of a TU set, with '#' between them. What is read is then edited, as by a cloak.
#include "graphveil/graph/tu.hpp"

#include "graphveil/core/text.hpp"
#include "graphveil/graph/edits.hpp"
#include "target.hpp"

void parse(std::string_view bytes) {
  using namespace graphveil;
  constexpr std::array parts = {"A",           "graph_indicator", "graph_labels",    "node_labels",
                                "edge_labels", "edge_attributes", "node_attributes", "graph_attributes"};
  std::vector<BlockFile> files;
  for (const std::string_view text : split(bytes, '#')) {
    if (files.size() == parts.size()) break;
    files.push_back({formatted("X_{}.txt", parts[files.size()]), [text](const auto& use) {
                       use(text.substr(0, text.size() / 2));
                       use(text.substr(text.size() / 2));
                     }});
  }
  TuDetails details;
  const GraphSet set = parse_tu(files, "X", &details);
  GraphSet changed = set;
  for (Graph& graph : changed.graphs) {
    if (graph.nodes() > 1) graph = edited(graph, {.flips = {{0, 1}}});
  }
  carry_edits(set, changed, 0, details);
}
