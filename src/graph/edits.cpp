#include "graphveil/graph/edits.hpp"

#include <algorithm>
#include <cmath>

#include <iterator>
#include "graphveil/core/bytes.hpp"

namespace graphveil {
namespace {

std::vector<Pair> in_one_only(const std::vector<Pair>& first, const std::vector<Pair>& second) {
  std::vector<Pair> result;
  result.reserve(first.size() + second.size());
  std::ranges::set_symmetric_difference(first, second, std::back_inserter(result));
  return result;
}

}  // namespace

// Attributes follow all other edits, and only if there are any.
std::string encode_edits(const std::vector<Edits>& all) {
  Encoder encoder;
  encoder(all);
  if (all.empty() || all[0].attributes.empty()) return std::move(encoder.bytes);
  for (const Edits& edits : all) encoder(edits.attributes);
  return std::move(encoder.bytes);
}

std::vector<Edits> decode_edits(std::string_view bytes) {
  Decoder decoder(bytes);
  std::vector<Edits> all;
  decoder(all);
  for (Edits& edits : all) {
    if (!decoder.done()) decoder(edits.attributes);
  }
  return all;
}

std::vector<Pair> flips_between(const Graph& original, const Graph& changed) {
  return in_one_only(original.edge_list(), changed.edge_list());
}

Graph edited(const Graph& graph, const Edits& edits) {
  Graph result = graph;
  if (!edits.flips.empty()) {
    std::vector<Pair> flips = edits.flips;
    std::ranges::sort(flips);
    result.connect(graph.nodes(), in_one_only(graph.edge_list(), flips));
  }
  for (const auto [cell, tag] : edits.relabels) result.tags.at(cell) = tag;
  if (!edits.attributes.empty()) result.attributes = edits.attributes;
  return result;
}

int count_edits(const Graph& original, const Graph& changed) {
  int count = static_cast<int>(flips_between(original, changed).size());
  for (size_t i = 0; i < original.tags.size(); ++i) count += original.tags[i] != changed.tags[i] ? 1 : 0;
  return count;
}

int Budget::of(const Graph& graph) const {
  const double nodes = graph.nodes();
  // 0.58 * 50 falls just short of 29 in binary.
  constexpr double rounding = 1e-9;
  return std::max(least,
                  static_cast<int>(std::floor(std::min(edge_share * graph.edges(), beta * nodes * nodes) + rounding)));
}

}  // namespace graphveil
