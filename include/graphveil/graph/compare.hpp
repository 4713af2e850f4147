#pragma once

#include <optional>
#include <string>

#include "graphveil/core/record.hpp"
#include "graphveil/graph/edits.hpp"

/// What a cloak has done to a set.
namespace graphveil {

/// Of pairs of graphs with the same nodes (GraphCloak's Tables III and XI). No graphs give zeros.
Record compare_graphs(const GraphViews& original, const GraphViews& changed, const Budget& budget);

/// `changed` with its nodes renumbered to need the fewest edits from `original`, for formats that keep no node order.
/// Nothing if a search of bounded length does not find that.
std::optional<Graph> aligned_to(const Graph& original, const Graph& changed);

struct Drawing {
  std::string title;
  const Graph* original;
  const Graph* changed;
};

/// An SVG picture with a row for each: before and after in one layout, with the edits marked.
std::string draw_edits(std::span<const Drawing> drawings);

}  // namespace graphveil
