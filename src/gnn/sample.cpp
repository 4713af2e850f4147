#include "graphveil/gnn/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "graphveil/core/random.hpp"

namespace graphveil::gnn {
namespace {

struct Partition {
  std::vector<int> row_of_node;
  std::vector<int> node_of_row;  ///< One node that stands for the row.
};

Partition one_row_each(int nodes) {
  std::vector<int> identity(nodes);
  std::iota(identity.begin(), identity.end(), 0);
  return {identity, identity};
}

/// Rows come in order of degree, which makes the kernels' loops over neighbours predictable.
Partition by_colour(const Graph& graph, const std::vector<uint64_t>& colours) {
  std::vector<std::tuple<int, uint64_t, int>> order;
  order.reserve(colours.size());
  for (int node = 0; node < graph.nodes(); ++node) order.emplace_back(graph.degree(node), colours[node], node);
  std::ranges::sort(order);
  Partition partition{std::vector<int>(colours.size()), {}};
  for (const auto& [degree, colour, node] : order) {
    if (partition.node_of_row.empty() || colours[partition.node_of_row.back()] != colour) {
      partition.node_of_row.push_back(node);
    }
    partition.row_of_node[node] = static_cast<int>(partition.node_of_row.size()) - 1;
  }
  return partition;
}

/// Colour refinement. A long path needs a round for every two nodes and gains little, so rounds are capped.
Partition refine(const Graph& graph, const std::vector<int>& tokens) {
  constexpr int most_rounds = 16;
  std::vector<uint64_t> colours(tokens.size());
  for (int node = 0; node < graph.nodes(); ++node)
    colours[node] = scramble(scramble(tokens[node]) + graph.degree(node));
  Partition partition = by_colour(graph, colours);
  for (int round = 0; std::ssize(partition.node_of_row) < graph.nodes(); ++round) {
    if (round == most_rounds) return one_row_each(graph.nodes());
    colours = refined_colours(graph, colours);
    Partition finer = by_colour(graph, colours);
    if (finer.node_of_row.size() == partition.node_of_row.size()) break;
    partition = std::move(finer);
  }
  return partition;
}

/// Fills in the CSR structure, and returns the neighbours behind each entry.
std::vector<float> link_rows(const Graph& graph, const Partition& partition, Sample& sample) {
  std::vector<float> counts;
  std::vector<float> tally(sample.rows());
  sample.offsets = {0};
  for (int row = 0; row < sample.rows(); ++row) {
    sample.columns.push_back(row);
    for (const int other : graph.around(partition.node_of_row[row])) {
      const int column = partition.row_of_node[other];
      if (tally[column]++ == 0 && column != row) sample.columns.push_back(column);
    }
    const auto entries = std::span(sample.columns).subspan(sample.offsets.back());
    std::ranges::sort(entries);
    for (const int column : entries) counts.push_back(std::exchange(tally[column], 0));
    sample.offsets.push_back(static_cast<int>(sample.columns.size()));
  }
  sample.columns.shrink_to_fit();
  // The structure is symmetric and sorted, so a column's entries are met in the order of its own row.
  std::vector<int> next = sample.offsets;
  sample.reverse.reserve(counts.size());
  for (const int column : sample.columns) sample.reverse.push_back(next[column]++);
  return counts;
}

void weigh(Rule rule, const std::vector<float>& counts, Sample& sample) {
  std::vector<float>& weights = sample.weights[static_cast<int>(rule)];
  if (!weights.empty()) return;
  weights = counts;
  for (int row = 0; row < sample.rows(); ++row) {
    for (int entry = sample.offsets[row]; entry < sample.offsets[row + 1]; ++entry) {
      const int column = sample.columns[entry];
      if (rule == Rule::mean) weights[entry] /= std::max(sample.degrees[row], 1.0F);
      if (rule != Rule::mean && column == row) ++weights[entry];
      if (rule == Rule::symmetric)
        weights[entry] /= std::sqrt((1 + sample.degrees[row]) * (1 + sample.degrees[column]));
    }
  }
  std::vector<float>& transposed = sample.transposed[static_cast<int>(rule)];
  transposed.reserve(weights.size());
  for (const int entry : sample.reverse) transposed.push_back(weights[entry]);
}

}  // namespace

BatchSize size_of(Batch batch) {
  BatchSize size;
  for (const Sample* sample : batch) size = {size.rows + sample->rows(), size.entries + sample->columns.size()};
  return size;
}

Sample make_sample(const Graph& graph, const Encoding& encoding, const Program& program, bool merge) {
  Sample sample;
  sample.nodes = graph.nodes();
  sample.label = graph.label;
  const std::vector<int> tokens = encoding.columns() == 1 ? encoding.tokens(graph) : std::vector<int>();
  if (tokens.empty()) sample.features = encoding.dense(graph);
  const Partition partition = merge && !tokens.empty() ? refine(graph, tokens) : one_row_each(graph.nodes());

  sample.members.resize(partition.node_of_row.size());
  for (const int row : partition.row_of_node) ++sample.members[row];
  for (const int node : partition.node_of_row) {
    sample.degrees.push_back(static_cast<float>(graph.degree(node)));
    if (!tokens.empty()) sample.tokens.push_back(tokens[node]);
  }
  const std::vector<float> counts = link_rows(graph, partition, sample);
  for (const Operation& operation : program.operations) {
    if (operation.kind == Kind::aggregate || operation.kind == Kind::soft_median) weigh(operation.rule, counts, sample);
    if (operation.kind == Kind::attend) weigh(Rule::sum, counts, sample);
  }
  return sample;
}

}  // namespace graphveil::gnn
