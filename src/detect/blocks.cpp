#include "detect/blocks.hpp"

#include <numeric>

#include "gnn/tensors.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::detect {
namespace {

constexpr size_t usual_nodes = 256;
constexpr size_t most_nodes = 768;

std::vector<int> breadth_first(const Graph& graph) {
  std::vector<int> order;
  std::vector<bool> seen(graph.nodes());
  const auto visit = [&](int node) {
    if (!seen[node]) order.push_back(node);
    seen[node] = true;
  };
  size_t next = 0;
  for (int root = 0; root < graph.nodes(); ++root) {
    for (visit(root); next < order.size(); ++next) std::ranges::for_each(graph.around(order[next]), visit);
  }
  return order;
}

}  // namespace

Blocks::Blocks(const GraphViews& graphs, int64_t seed)
    : graphs_(graphs), encoding_(Encoding::fit(graphs)), ranges_(attribute_ranges(graphs)) {
  size_t filled = usual_nodes;
  for (const size_t graph : Random(seed, "blocks").permutation(graphs.size())) {
    const std::vector<int> order = breadth_first(*graphs[graph]);
    const size_t pieces = (order.size() + most_nodes - 1) / most_nodes;
    for (size_t piece = 0; piece < pieces; ++piece) {
      const size_t first = order.size() * piece / pieces;
      const auto nodes = std::span(order).subspan(first, order.size() * (piece + 1) / pieces - first);
      if (filled + nodes.size() > usual_nodes) {
        blocks_.emplace_back();
        filled = 0;
      }
      blocks_.back().push_back({graph, {nodes.begin(), nodes.end()}});
      filled += nodes.size();
    }
  }
}

Block Blocks::load(size_t index) const {
  stop::check();
  int64_t size = 0;
  for (const Piece& piece : blocks_[index]) size += std::ssize(piece.nodes);
  Block block{at::empty({size, width()}), at::zeros({size, size}), at::zeros({size, size})};
  auto* features = block.features.data_ptr<float>();
  auto* adjacency = block.adjacency.data_ptr<float>();
  for (int64_t first = 0; const auto& [number, nodes] : blocks_[index]) {
    const Graph& graph = *graphs_[number];
    const std::vector<float> dense = encoding_.dense(graph);
    std::vector<int64_t> places(graph.nodes(), -1);
    for (int64_t place = first; const int node : nodes) places[node] = place++;
    for (const int node : nodes) {
      float* row = std::copy_n(&dense[node * width()], width(), features + places[node] * width()) - width();
      for (const AttributeRange& range : ranges_) {
        *row = range.deviation > 0 ? static_cast<float>((*row - range.mean) / range.deviation) : 0;
        ++row;
      }
      for (const int other : graph.around(node)) {
        if (places[other] >= 0) adjacency[places[node] * size + places[other]] = 1;
      }
    }
    block.together.narrow(0, first, std::ssize(nodes)).narrow(1, first, std::ssize(nodes)).fill_(1);
    first += std::ssize(nodes);
  }
  return block;
}

std::vector<double> Blocks::score(const std::function<Tensor(const Block&)>& errors) const {
  const at::NoGradGuard no_gradients;
  std::vector<int64_t> firsts = {0};
  for (const Graph* graph : graphs_) firsts.push_back(firsts.back() + graph->nodes());
  Tensor all;
  for (size_t index = 0; index < size(); ++index) {
    const Tensor own = errors(load(index)).to(at::kDouble);
    if (!all.defined())
      all = own.dim() == 1 ? own.new_zeros({firsts.back()}) : own.new_zeros({firsts.back(), own.size(1)});
    std::vector<int64_t> places;
    for (const auto& [graph, nodes] : blocks_[index]) {
      for (const int node : nodes) places.push_back(firsts[graph] + node);
    }
    all.index_copy_(0, gnn::to_tensor(places), own);
  }
  if (all.dim() == 2) all = ((all + 1e-12) / (all + 1e-12).sum(0)).mean(1);
  return {all.const_data_ptr<double>(), all.const_data_ptr<double>() + all.numel()};
}

Tensor uniform(int64_t rows, int64_t columns, double bound, Random& random) {
  std::vector<float> values(rows * columns);
  for (float& value : values) value = static_cast<float>(bound * (2 * random.uniform() - 1));
  return gnn::to_tensor(values).view({rows, columns});
}

Tensor trust(const Tensor& errors) {
  const Tensor positive = errors.detach() + 1e-9;
  const Tensor weights = (positive.sum() / positive).log() + 1e-3;
  return weights / weights.mean();
}

}  // namespace graphveil::detect
