// Graph edit distance for equal numbers of nodes: depth-first search under a limit that rises from zero.
#include <algorithm>

#include "graphveil/graph/compare.hpp"

namespace graphveil {
namespace {

/// Each node has as many links as can be to those before it, so that a wrong choice shows early.
std::vector<int> search_order(const Graph& graph) {
  std::vector<int> order;
  std::vector<int> links(graph.nodes());
  for (int node = 0; node < graph.nodes(); ++node) links[node] = graph.degree(node);
  while (std::ssize(order) < graph.nodes()) {
    const auto next = static_cast<int>(std::ranges::max_element(links) - links.begin());
    order.push_back(next);
    links[next] = -1;
    for (const int other : graph.around(next)) links[other] += links[other] >= 0 ? graph.nodes() : 0;
  }
  return order;
}

class Alignment {
 public:
  Alignment(const Graph& original, const Graph& changed)
      : first_(original),
        second_(changed),
        columns_(original.tags.size() / original.nodes()),
        order_(search_order(original)),
        image_(original.nodes(), -1),
        source_(image_),
        open_(original.nodes()) {}

  std::optional<Graph> find() {
    for (limit_ = std::abs(first_.edges() - second_.edges()); !extend(0, 0, 0); ++limit_) {
      if (steps_ > most_steps) return std::nullopt;
    }
    Graph result = second_;
    std::vector<Pair> edges = second_.edge_list();
    for (Pair& pair : edges) pair = Pair::of(source_[pair.low], source_[pair.high]);
    result.connect(first_.nodes(), std::move(edges));
    for (size_t i = 0; i < result.tags.size(); ++i)
      result.tags[i] = second_.tags[image_[i / columns_] * columns_ + i % columns_];
    return result;
  }

 private:
  static constexpr int64_t most_steps = 20'000'000;

  /// `owed` is the sum of |open_|: edits that edges to nodes not yet placed are bound to cost.
  bool extend(size_t depth, int cost, int owed) {
    if (depth == order_.size()) return true;
    const int node = order_[depth];
    for (int image = 0; image < first_.nodes() && ++steps_ <= most_steps; ++image) {
      if (source_[image] >= 0) continue;
      int more = 0;
      for (size_t k = 0; k < columns_; ++k)
        more += first_.tags[node * columns_ + k] != second_.tags[image * columns_ + k] ? 1 : 0;
      int debt = owed;
      more += link(node, image, 1, debt);
      image_[node] = image;
      source_[image] = node;
      if (cost + more + debt <= limit_ && extend(depth + 1, cost + more, debt)) return true;
      image_[node] = source_[image] = -1;
      link(node, image, -1, debt);
    }
    return false;
  }

  /// Accounts for the edges at a node and its image, or with `sign` -1 undoes that. Returns those to placed nodes that
  /// only one of them has.
  int link(int node, int image, int sign, int& owed) {
    const auto shift = [&](int at, int step) {
      owed -= std::abs(open_[at]);
      owed += std::abs(open_[at] += sign * step);
    };
    int unmatched = 0;
    for (const int other : first_.around(node)) {
      shift(image_[other] < 0 ? node : other, image_[other] < 0 ? 1 : -1);
      if (image_[other] >= 0) unmatched += second_.has_edge(Pair::of(image, image_[other])) ? -1 : 1;
    }
    for (const int other : second_.around(image)) {
      shift(source_[other] < 0 ? node : source_[other], source_[other] < 0 ? -1 : 1);
      unmatched += source_[other] < 0 ? 0 : 1;
    }
    return unmatched;
  }

  const Graph &first_, &second_;
  size_t columns_;
  std::vector<int> order_, image_, source_;
  std::vector<int> open_;  ///< Of a placed node: its edges to unplaced ones, less those of its image.
  int limit_ = 0;
  int64_t steps_ = 0;
};

}  // namespace

std::optional<Graph> aligned_to(const Graph& original, const Graph& changed) {
  return Alignment(original, changed).find();
}

}  // namespace graphveil
