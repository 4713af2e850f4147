#include "graphveil/cluster/laplacian.hpp"

#include <algorithm>

#include "cluster/eigensolver.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

/// From this size on, a block method's time and memory are worth a try without it.
constexpr int large_graph = 30000;

/// With some beyond those wanted, so that the last of them does not wait on a small gap.
int block_size(int count) { return count + 2 + count / 8; }

Vector degrees_of(parallel::Team& team, const WeightedGraph& graph) {
  Vector degrees = Vector::Zero(graph.nodes);
  for (const auto [from, to, weight] : graph.edges) {
    degrees(from) += weight;
    degrees(to) += weight;
  }
  return summed(team, degrees);
}

/// Random, since SLEPc's own start would depend on the number of ranks. A warm start keeps a little of that: from
/// eigenvectors that are no longer the lowest, the solver would stop at once.
Matrix start_block(parallel::Range own, const Matrix& null_space, int size, const Matrix* earlier) {
  Matrix block = gaussian(own, size, RandomTable(0, "eigenvector start")) / std::sqrt(null_space.rows());
  if (earlier == nullptr) return block;
  const Matrix overlap = null_space.transpose() * *earlier;
  const Index kept = earlier->cols() - null_space.cols();
  block.leftCols(kept) *= 0.01;
  block.leftCols(kept) += earlier->middleRows(own.first, own.size) *
                          symmetric_spectrum(overlap.transpose() * overlap).vectors.leftCols(kept);
  return block;
}

/// One vector on each component, for at most `count` of them.
Matrix null_space_of(parallel::Team& team, const WeightedGraph& graph, const Vector& scales, int count) {
  const Labelling parts = components(team, graph);
  Matrix vectors = Matrix::Zero(graph.nodes, std::min(parts.count, count));
  for (int node = 0; node < graph.nodes; ++node) {
    if (parts.labels[node] < count) vectors(node, parts.labels[node]) = 1 / scales(node);
  }
  return vectors.colwise().normalized();
}

}  // namespace

Spectrum lowest_spectrum(parallel::Team& team, const WeightedGraph& graph, const Eigenproblem& problem) {
  const int count = problem.count;
  const Vector degrees = degrees_of(team, graph);
  Vector scales = Vector::Ones(graph.nodes);
  if (problem.normalised) scales = (degrees.array() > 0).select(degrees.array().rsqrt(), 1);
  if (graph.nodes <= 6 * block_size(count) + 64) {  // no room for LOBPCG's blocks
    const Spectrum all =
        symmetric_spectrum(scales.asDiagonal() * dense_laplacian(whole_graph(team, graph)) * scales.asDiagonal());
    return {all.values.head(count), all.vectors.leftCols(count)};
  }

  const Matrix null_space = null_space_of(team, graph, scales, count);
  const int wanted = count - static_cast<int>(null_space.cols());
  if (wanted == 0) return {Vector::Zero(count), null_space};
  const parallel::Range own = team.share(graph.nodes);
  std::optional<Spectrum> found;
  {
    Eigensolver solver(team, graph, degrees, scales,
                       {problem.tolerance * (problem.normalised ? 1 : degrees.maxCoeff()), problem.share});
    const Matrix known = null_space.middleRows(own.first, own.size);
    if (graph.nodes >= large_graph && problem.start == nullptr) found = solver.by_krylov(known, wanted);
    if (!found)
      found = solver.by_blocks(known, wanted, start_block(own, null_space, block_size(wanted), problem.start));
  }
  Spectrum result{Vector::Zero(count), Matrix(graph.nodes, count)};
  result.values.tail(wanted) = found->values;
  result.vectors << null_space, gather_rows(team, found->vectors);
  return result;
}

}  // namespace graphveil::cluster
