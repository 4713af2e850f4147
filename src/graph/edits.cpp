#include "graphveil/graph/edits.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <stdexcept>

#include "graphveil/core/bytes.hpp"

namespace graphveil {
namespace {

void flip(const Graph& graph, const std::vector<Pair>& flips, Graph& result) {
  std::vector<std::pair<int, int>> ends;
  ends.reserve(2 * flips.size());
  for (const auto [low, high] : flips) {
    if (std::min(low, high) < 0 || std::max(low, high) >= graph.nodes())
      throw std::out_of_range("a flip names no node");
    if (low != high) ends.insert(ends.end(), {{low, high}, {high, low}});
  }
  std::ranges::sort(ends);
  ends.erase(std::ranges::unique(ends).begin(), ends.end());
  result.neighbours.resize(graph.neighbours.size() + ends.size());
  int* next = result.neighbours.data();
  auto end = ends.begin();
  for (int node = 0; node < graph.nodes(); ++node) {
    const std::span<const int> around = graph.around(node);
    auto from = around.begin();
    for (; end != ends.end() && end->first == node; ++end) {
      while (from != around.end() && *from < end->second) *next++ = *from++;
      if (from != around.end() && *from == end->second) {
        ++from;
      } else {
        *next++ = end->second;
      }
    }
    next = std::copy(from, around.end(), next);
    result.offsets[node + 1] = static_cast<int>(next - result.neighbours.data());
  }
  result.neighbours.resize(result.offsets.back());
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
  std::vector<Pair> flips;
  std::vector<int> others;
  for (int node = 0; node < original.nodes(); ++node) {
    if (std::ranges::equal(original.around(node), changed.around(node))) continue;
    others.clear();
    std::ranges::set_symmetric_difference(original.around(node), changed.around(node), std::back_inserter(others));
    for (const int other : others) {
      if (node < other) flips.push_back({node, other});
    }
  }
  return flips;
}

Graph edited(const Graph& graph, const Edits& edits) {
  Graph result = graph;
  if (!edits.flips.empty()) flip(graph, edits.flips, result);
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
