#pragma once

#include <span>
#include <vector>

#include "graphveil/numeric/points.hpp"

namespace graphveil::numeric {

/// The nearest other points of each of some queries, nearest first; of tied ones the lowest index.
struct Neighbours {
  Neighbours(std::vector<int> points, int each);

  std::vector<int> queries;
  size_t count;
  std::vector<int> indices;  ///< Queries x count.
  std::vector<double> squared_distances;
  std::vector<int> cells;  ///< Of each query, if the search knows: those of one cell lie close together.

  [[nodiscard]] std::span<const int> of(size_t query) const { return std::span(indices).subspan(query * count, count); }
  [[nodiscard]] std::span<const double> distances_of(size_t query) const {
    return std::span(squared_distances).subspan(query * count, count);
  }
  /// Measures these candidates, of which there are enough, and keeps the nearest.
  void choose(const Points& points, size_t query, std::span<const int> candidates);
};

std::vector<int> indices_in(parallel::Range range);

/// Enough queries to know a share to about one percent.
constexpr int64_t usual_sample = 500;

/// This rank's part of a sorted sample of all points, the same on any number of ranks.
std::vector<int> own_sample(parallel::Range own, int64_t points, int64_t size);

/// In time queries x points, and in tiles of bounded memory.
Neighbours exact_neighbours(const Points& points, std::vector<int> queries, int count);

/// Collective. Of this rank's share of the points, among those in nearby cells of a FAISS quantiser, in time that is
/// nearly linear. Distances are exact, but some neighbours are missed.
Neighbours approximate_neighbours(parallel::Team& team, const Points& points, int count);

/// Collective. The share of the first `count` neighbours in `found` that are among the `count` nearest by `truth`,
/// ties included. It is taken over `sample`, a sorted part of this rank's sorted queries.
double recall(parallel::Team& team, const Points& truth, const Neighbours& found, std::vector<int> sample, int count);

}  // namespace graphveil::numeric
