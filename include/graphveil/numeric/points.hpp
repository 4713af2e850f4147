#pragma once

#include <vector>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::numeric {

/// Points whose places are known up to an error in a direction of their own:
/// distance(i, j)^2 = |coordinates_i - coordinates_j|^2 + spread_i + spread_j.
class Points {
 public:
  /// No `spread` means zeros.
  explicit Points(const Matrix& coordinates, Vector spread = {});

  [[nodiscard]] Index size() const { return coordinates_.rows(); }
  /// Centred.
  [[nodiscard]] const RowMajor& coordinates() const { return coordinates_; }

  /// Rounded to 24 bits, so that distances that are equal but for rounding tie, in any frame.
  [[nodiscard]] double squared_distance(Index i, Index j) const;

  /// From all points (rows) to `count` points from `first` on (columns), each within `slack` of the truth.
  [[nodiscard]] Matrix rough_squared_distances(Index first, Index count) const;
  [[nodiscard]] double slack() const { return slack_; }

  /// How many columns to ask `rough_squared_distances` for at once.
  static constexpr Index block = 128;

 private:
  RowMajor coordinates_;
  Vector spread_, norms_;
  double slack_, floor_;
};

/// Each point's nearest others, nearest first; of tied ones the lowest index.
struct Neighbours {
  int count = 0;
  std::vector<int> indices;  ///< Points x count.
  std::vector<double> squared_distances;
};

/// Collective. Exact, in quadratic time and linear memory.
Neighbours nearest_neighbours(parallel::Team& team, const Points& points, int count);

}  // namespace graphveil::numeric
