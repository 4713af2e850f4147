// A victim that is no GNN: logistic regression on the shares of a graph's Weisfeiler-Lehman subtrees.
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>

#include "graphveil/core/linear.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/defence/defence.hpp"

namespace graphveil::defence {
namespace {

constexpr int rounds = 3;

/// The share of the nodes that has each colour, in each round. They start from labels, or else degrees.
std::map<uint64_t, float> colours_of(const Graph& graph) {
  stop::check();
  const size_t columns = graph.tags.size() / graph.nodes();
  std::vector<uint64_t> colours(graph.nodes());
  for (int node = 0; node < graph.nodes(); ++node) {
    colours[node] = scramble(columns > 0 ? 0 : graph.degree(node));
    for (const int tag : std::span(graph.tags).subspan(node * columns, columns))
      colours[node] = scramble(colours[node] + tag);
  }
  std::map<uint64_t, float> shares;
  for (int round = 0; round <= rounds; ++round) {
    for (const uint64_t colour : colours) shares[colour] += 1 / static_cast<float>(graph.nodes());
    if (round < rounds) colours = refined_colours(graph, colours);
  }
  return shares;
}

double mean_loss(const LinearModel& model, const std::vector<SparseRow>& rows, const std::vector<int>& labels) {
  double total = 0;
  for (size_t i = 0; i < rows.size(); ++i) total += cross_entropy(model.logits(rows[i]), labels[i]);
  return total / static_cast<double>(rows.size());
}

Record train(const gnn::VictimData& data, const Record& /*settings*/) {
  const Stopwatch watch;
  std::unordered_map<uint64_t, int> holders;
  std::unordered_map<uint64_t, int> features;  // the colours of more than one graph
  for (const Graph* graph : data.train) {
    for (const auto& entry : colours_of(*graph)) {
      if (++holders[entry.first] == 2) features.emplace(entry.first, features.size());
    }
  }
  const auto rows_of = [&](const GraphViews& graphs) {
    std::vector<SparseRow> rows;
    for (const Graph* graph : graphs) {
      SparseRow& row = rows.emplace_back();
      for (const auto& [colour, share] : colours_of(*graph)) {
        if (features.contains(colour)) row.emplace_back(features[colour], std::sqrt(share));
      }
    }
    return rows;
  };
  const std::vector<SparseRow> rows = rows_of(data.train);
  const std::vector<SparseRow> validation = rows_of(data.validation);
  const std::vector<SparseRow> test = rows_of(data.test);
  double lowest = std::numeric_limits<double>::infinity();
  std::vector<float> logits;
  for (const double penalty : {1e-2, 1e-3, 1e-4}) {
    const LinearModel model(rows, labels_of(data.train), data.classes, penalty);
    const double loss = mean_loss(model, validation, labels_of(data.validation));
    if (loss >= lowest) continue;
    lowest = loss;
    logits.clear();
    for (const SparseRow& row : test) std::ranges::copy(model.logits(row), std::back_inserter(logits));
  }
  Record measured = gnn::test_scores(data, logits);
  measured.set_all({{"validation_loss", lowest}, {"train_seconds", watch.seconds()}});
  return measured;
}

const bool registered = Defences::add("wl-linear", {no_parameters, train});

}  // namespace
}  // namespace graphveil::defence
