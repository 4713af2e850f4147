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

/// Fills in the CSR structure for a row for each node, and returns the neighbours behind each entry.
std::vector<float> link_nodes(const Graph& graph, Sample& sample) {
  std::vector<float> counts(graph.neighbours.size() + graph.nodes(), 1);
  sample.columns.resize(counts.size());
  int* next = sample.columns.data();
  for (int node = 0; node < graph.nodes(); ++node) {
    int* const first = next;
    int lower = 0;
    for (const int other : graph.around(node)) {
      const int above = other > node ? 1 : 0;
      (next++)[above] = other;
      lower += 1 - above;
    }
    first[lower] = node;
    counts[sample.offsets[node] + lower] = 0;
    sample.offsets[node + 1] = static_cast<int>(++next - sample.columns.data());
  }
  return counts;
}

/// The same for merged rows.
std::vector<float> link_rows(const Graph& graph, const Partition& partition, Sample& sample) {
  std::vector<float> counts;
  std::vector<float> tally(sample.rows());
  for (int row = 0; row < sample.rows(); ++row) {
    sample.columns.push_back(row);
    for (const int other : graph.around(partition.node_of_row[row])) {
      const int column = partition.row_of_node[other];
      if (tally[column]++ == 0 && column != row) sample.columns.push_back(column);
    }
    const auto entries = std::span(sample.columns).subspan(sample.offsets[row]);
    std::ranges::sort(entries);
    for (const int column : entries) counts.push_back(std::exchange(tally[column], 0));
    sample.offsets[row + 1] = static_cast<int>(sample.columns.size());
  }
  sample.columns.shrink_to_fit();
  return counts;
}

/// The structure is symmetric and sorted, so a column's entries are met in the order of its own row.
void link_reverses(Sample& sample) {
  if (!sample.reverse.empty()) return;
  std::vector<int> next = sample.offsets;
  sample.reverse.resize(sample.columns.size());
  std::ranges::transform(sample.columns, sample.reverse.begin(), [&](int column) { return next[column]++; });
}

void weigh(Rule rule, const std::vector<float>& counts, Sample& sample) {
  std::vector<float>& weights = sample.weights[static_cast<int>(rule)];
  if (!weights.empty()) return;
  std::vector<float> scales(sample.rows(), 1);
  if (rule == Rule::symmetric)
    std::ranges::transform(sample.degrees, scales.begin(), [](float degree) { return 1 / std::sqrt(1 + degree); });
  weights.resize(counts.size());
  const float self = rule == Rule::mean ? 0 : 1;
  for (int row = 0; row < sample.rows(); ++row) {
    const float own = rule == Rule::mean ? 1 / std::max(sample.degrees[row], 1.0F) : scales[row];
    for (int entry = sample.offsets[row], end = sample.offsets[row + 1]; entry < end; ++entry) {
      const int column = sample.columns[entry];
      weights[entry] = (counts[entry] + self * static_cast<float>(column == row)) * (own * scales[column]);
    }
  }
}

void prepare_products(Rule rule, Sample& sample) {
  const std::vector<float>& weights = sample.weights[static_cast<int>(rule)];
  std::vector<float>& matrix = sample.matrices[static_cast<int>(rule)];
  std::vector<float>& transposed = sample.transposed[static_cast<int>(rule)];
  if (!matrix.empty() || !transposed.empty()) return;
  if (sample.is_dense()) {
    const size_t step = padded(sample.rows());
    matrix.resize(sample.rows() * step);
    for (int row = 0; row < sample.rows(); ++row) {
      for (int entry = sample.offsets[row], end = sample.offsets[row + 1]; entry < end; ++entry)
        matrix[row * step + sample.columns[entry]] = weights[entry];
    }
    return;
  }
  link_reverses(sample);
  transposed.resize(weights.size());
  std::ranges::transform(sample.reverse, transposed.begin(), [&](int entry) { return weights[entry]; });
}

}  // namespace

BatchSize size_of(Batch batch) {
  BatchSize size;
  for (const Sample* sample : batch) size = {size.rows + sample->rows(), size.entries + sample->columns.size()};
  return size;
}

void make_dense(Sample& sample, int features) {
  if (sample.tokens.empty()) return;
  sample.features.assign(sample.tokens.size() * features, 0);
  for (size_t row = 0; row < sample.tokens.size(); ++row) {
    if (sample.tokens[row] >= 0) sample.features[row * features + sample.tokens[row]] = 1;
  }
  sample.tokens.clear();
}

Sample make_sample(const Graph& graph, const Encoding& encoding, const Program& program, bool merge) {
  Sample sample;
  sample.nodes = graph.nodes();
  sample.label = graph.label;
  const std::vector<int> tokens = encoding.columns() == 1 ? encoding.tokens(graph) : std::vector<int>();
  if (tokens.empty()) sample.features = encoding.dense(graph);
  const bool merged = merge && !tokens.empty();
  Partition partition = merged ? refine(graph, tokens) : one_row_each(graph.nodes());

  const size_t rows = partition.node_of_row.size();
  sample.members.resize(rows);
  sample.degrees.resize(rows);
  sample.tokens.resize(tokens.empty() ? 0 : rows);
  sample.offsets.resize(rows + 1);
  for (const int row : partition.row_of_node) ++sample.members[row];
  for (size_t row = 0; row < rows; ++row) {
    sample.degrees[row] = static_cast<float>(graph.degree(partition.node_of_row[row]));
    if (!tokens.empty()) sample.tokens[row] = tokens[partition.node_of_row[row]];
  }
  const std::vector<float> counts = merged ? link_rows(graph, partition, sample) : link_nodes(graph, sample);
  sample.row_of_node = std::move(partition.row_of_node);
  for (const Operation& operation : program.operations) {
    if (operation.kind == Kind::aggregate || operation.kind == Kind::attend || operation.kind == Kind::soft_median)
      weigh(operation.rule, counts, sample);
    if (operation.kind == Kind::aggregate || operation.kind == Kind::attend) prepare_products(operation.rule, sample);
    if (operation.kind == Kind::soft_median) link_reverses(sample);
  }
  return sample;
}

}  // namespace graphveil::gnn
