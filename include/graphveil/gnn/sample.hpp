#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "graphveil/gnn/program.hpp"
#include "graphveil/graph/features.hpp"

namespace graphveil::gnn {

/// A graph made ready for one program.
///
/// Nodes that colour refinement cannot tell apart get equal activations in every layer of any model, so they may
/// share a row. Entry (i, j) then stands for all the neighbours that a node of row i has in row j.
struct Sample {
  int nodes = 0;
  int label = 0;
  std::vector<int> row_of_node;
  std::vector<float> members;   ///< Nodes in each row.
  std::vector<float> degrees;   ///< Of each row's nodes.
  std::vector<int> tokens;      ///< Of each row, for one-hot features.
  std::vector<float> features;  ///< Rows x features, otherwise.

  std::vector<int> offsets;  ///< CSR, where each row also has an entry for itself.
  std::vector<int> columns;
  std::vector<int> reverse;  ///< The entry (j, i) of each entry (i, j), where the program needs it.

  /// A weight for each entry under each rule that the program uses.
  /// Attention uses those of `Rule::sum`, which count the nodes behind an entry.
  std::array<std::vector<float>, rule_count> weights;
  /// For each such rule: if the sample is dense, the whole matrix with padded rows; else the transposed one's entries.
  std::array<std::vector<float>, rule_count> matrices, transposed;

  std::shared_ptr<const void> resident;  ///< A back end's own copy, on its device.

  [[nodiscard]] int rows() const { return static_cast<int>(members.size()); }
  /// Whether a product with the whole matrix is quicker than one with its entries.
  [[nodiscard]] bool is_dense() const { return 10 * columns.size() > 3 * members.size() * members.size(); }
};

using Batch = std::span<const Sample* const>;

struct BatchSize {
  size_t rows = 0, entries = 0;
};
BatchSize size_of(Batch batch);

/// Turns tokens into rows of features.
void make_dense(Sample& sample, int features);

/// Without `merge`, rows are the graph's nodes in their order.
Sample make_sample(const Graph& graph, const Encoding& encoding, const Program& program, bool merge);

}  // namespace graphveil::gnn
