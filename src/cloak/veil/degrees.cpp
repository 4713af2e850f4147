// A flip marks two nodes at once, and every degree is close to one of each class. The degrees are dealt so that, in
// the clean graphs, those of a class are no more common in that class than in any other.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cloak/veil/drift.hpp"
#include "cloak/veil/signature.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::cloak {
namespace {

constexpr int far = 1000;

using Table = std::vector<std::vector<double>>;

/// For each class, the mean share of a graph's nodes that has each degree, and a few degrees beyond.
Table degree_shares(const Request& request) {
  Table shares(request.classes);
  std::vector<double> members(request.classes);
  size_t degrees = 0;
  for (const Graph* graph : request.graphs) {
    ++members[graph->label];
    for (int node = 0; node < graph->nodes(); ++node) degrees = std::max<size_t>(degrees, graph->degree(node));
  }
  for (auto& row : shares) row.resize(degrees + 2 * shares.size() + 1);
  for (const Graph* graph : request.graphs) {
    for (int node = 0; node < graph->nodes(); ++node)
      shares[graph->label][graph->degree(node)] += 1 / (graph->nodes() * members[graph->label]);
  }
  return shares;
}

/// From each degree to the nearest that a class owns. Degree 0 is no goal: an isolated node would stand out.
std::vector<int> distances_to(std::span<const int> owners, int label) {
  std::vector<int> distances(owners.size(), far);
  for (size_t d = 1; d < owners.size(); ++d) distances[d] = owners[d] == label ? 0 : distances[d - 1] + 1;
  for (size_t d = owners.size() - 1; d-- > 0;) distances[d] = std::min(distances[d], distances[d + 1] + 1);
  return distances;
}

/// How far the clean classes are from owning `lean` less of their own degrees than others do, and a little for the
/// flips.
double cost_of(const std::vector<int>& owners, const Table& shares, double lean) {
  const auto classes = static_cast<int>(shares.size());
  Table held(classes, std::vector<double>(classes));
  constexpr double seldom = 0.005;
  double flips = 0;
  for (int label = 0; label < classes; ++label) {
    const std::vector<int> distances = distances_to(owners, label);
    for (size_t d = 0; d < owners.size(); ++d) {
      // A victim gives little weight to a degree that its owner seldom has.
      const double seen = shares[owners[d]][d] + (d > 0 ? shares[owners[d]][d - 1] : 0);
      held[owners[d]][label] += shares[label][d] * seen / (seen + seldom);
      flips += shares[label][d] * std::pow(std::min(distances[d], 20) / std::max(1.0, static_cast<double>(d) / 20), 2);
    }
  }
  double error = 0;
  for (int owner = 0; owner < classes; ++owner) {
    held[owner][owner] += lean;
    const double mean = std::reduce(held[owner].begin(), held[owner].end()) / classes;
    for (const double share : held[owner]) error += (share - mean) * (share - mean);
  }
  return std::sqrt(error) + 0.1 * flips / classes;
}

/// In turn, and then with neighbours swapped or a degree handed over while that helps.
std::vector<int> deal_degrees(const Table& shares, double lean, Random& random) {
  const std::vector<int> turn = random.permutation(shares.size());
  std::vector<int> owners(shares[0].size());
  for (size_t d = 0; d < owners.size(); ++d) owners[d] = turn[d % turn.size()];
  double cost = cost_of(owners, shares, lean);
  for (int round = 0; round < 6; ++round) {
    for (const int d : random.permutation(std::min<size_t>(owners.size() - 1, 300))) {
      std::vector<int> changed = owners;
      if (round % 2 == 0) std::swap(changed[d], changed[d + 1]);
      if (round % 2 == 1) changed[d] = random.below(turn.size());
      if (const double after = cost_of(changed, shares, lean); after < cost - 1e-4) {
        owners = std::move(changed);
        cost = after;
      }
    }
  }
  return owners;
}

class Mover {
 public:
  Mover(const Request& request, int index, std::span<const int> owners, Drift& drift)
      : request_(request),
        index_(index),
        graph_(*request.graphs[index]),
        distances_(distances_to(owners.first(std::min<size_t>(owners.size(), graph_.nodes())), graph_.label)),
        drift_(drift),
        degrees_(graph_.nodes()),
        order_(Random(request.seed(), "veil order", index).permutation(graph_.nodes())),
        flipped_(graph_.nodes()) {
    for (int node = 0; node < graph_.nodes(); ++node) degrees_[node] = graph_.degree(node);
    drift.begin(graph_);
  }

  /// Flips that finish two nodes come first, and those that only bring one nearer last.
  Edits run() && {
    const size_t budget = request_.budget(index_);
    const auto sweep = [&](double enough) {
      const size_t before = edits_.flips.size();
      for (const int node : order_) {
        const int first = drift_.wanted();
        if (edits_.flips.size() < budget && !try_flip(node, first, enough)) try_flip(node, -first, enough);
      }
      return edits_.flips.size() > before;
    };
    for (bool moved = true; moved;) moved = sweep(1.9) || sweep(1.3) || sweep(0.7) || sweep(0.3);
    return std::move(edits_);
  }

 private:
  [[nodiscard]] double gain(int node, int step) const {
    const auto worth = [&](int degree) {
      if (degree < 0 || degree >= std::ssize(distances_) || (degree == 0 && degrees_[node] > 0)) return -2.0 * far;
      return distances_[degree] == 0 ? 1 : -0.4 * (distances_[degree] - 1);
    };
    return worth(degrees_[node] + step) - worth(degrees_[node]);
  }

  /// A new edge goes to a node with common neighbours if it can, and a lost one leaves a path of two.
  bool try_flip(int node, int step, double enough) {
    const double own = gain(node, step);
    if (2 * own < enough || !drift_.allows(step)) return false;
    std::vector<char> near(graph_.nodes());
    for (const int other : graph_.around(node)) near[other] = 1;
    int partner = -1;
    double best = 0;
    for (const int other : step < 0 ? graph_.around(node) : std::span(order_)) {
      if (other == node || (step > 0 && near[other] != 0) || own + gain(other, step) < enough ||
          std::ranges::count(flipped_[node], other) > 0)
        continue;
      const auto shared =
          static_cast<double>(std::ranges::count_if(graph_.around(other), [&](int third) { return near[third] != 0; }));
      const double closeness = shared / (graph_.degree(other) + graph_.degree(node) + 1);
      const double value = own + gain(other, step) + (shared > 0 ? 0.05 : 0) + 0.05 * step * closeness;
      if (value > best) std::tie(best, partner) = std::pair(value, other);
    }
    if (partner < 0) return false;
    edits_.flips.push_back(Pair::of(node, partner));
    for (const auto& [end, other] : {std::pair(node, partner), std::pair(partner, node)}) {
      degrees_[end] += step;
      flipped_[end].push_back(other);
    }
    drift_.add(step);
    return true;
  }

  const Request& request_;
  int index_;
  const Graph& graph_;
  std::vector<int> distances_;
  Drift& drift_;
  std::vector<int> degrees_;
  const std::vector<int> order_;
  std::vector<std::vector<int>> flipped_;
  Edits edits_;
};

}  // namespace

SignatureSource degree_signatures(const Request& request) {
  return [&request, shares = degree_shares(request)](int trial, Random& random) -> Signature {
    const std::vector<int> owners = deal_degrees(shares, 0.03 * (trial % 4), random);
    return [&request, owners](std::span<const int> graphs) {
      Drift drift;
      std::vector<Edits> all;
      for (const int index : graphs) {
        stop::check();
        all.push_back(Mover(request, index, owners, drift).run());
      }
      return all;
    };
  };
}

}  // namespace graphveil::cloak
