#pragma once

#include <span>
#include <vector>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::numeric {

/// Points whose places are known up to an error in a direction of their own:
/// distance(i, j)^2 = |coordinates_i - coordinates_j|^2 + spread_i + spread_j - 2 correction(i, j).
class Points {
 public:
  /// What is known of the errors' inner products: left_i . right_j within a group, and nothing between groups.
  struct Correction {
    RowMajor left, right;
    std::vector<int> groups;
  };

  /// No `spread` means zeros.
  explicit Points(RowMajor coordinates, Vector spread = {});
  void correct(Correction correction) { correction_ = std::move(correction); }

  /// Points that lie this close count as equal.
  void blur(double distance) { floor_ = std::max(floor_, distance * distance); }

  [[nodiscard]] Index size() const { return coordinates_.rows(); }
  /// Centred.
  [[nodiscard]] const RowMajor& coordinates() const { return coordinates_; }
  [[nodiscard]] const Vector& spread() const { return spread_; }
  /// Squared, with the spread.
  [[nodiscard]] const Vector& norms() const { return norms_; }
  [[nodiscard]] bool is_corrected() const { return !correction_.groups.empty(); }

  /// For each point, the first one that has its coordinates and spread, but for rounding.
  [[nodiscard]] std::vector<int> originals() const;
  [[nodiscard]] Points subset(const std::vector<int>& indices) const;

  /// Rounded to 24 bits, so that distances that are equal but for rounding tie, in any frame.
  [[nodiscard]] double squared_distance(Index i, Index j) const;

  /// From a run of points (rows) to some others (columns), with an error of rounding times their squared norms.
  [[nodiscard]] Matrix squared_distances(parallel::Range from, std::span<const int> to) const;
  [[nodiscard]] Matrix corrections(parallel::Range from, std::span<const int> to) const;

 private:
  RowMajor coordinates_;
  Vector spread_, norms_;
  Correction correction_;
  double floor_;
};

}  // namespace graphveil::numeric
