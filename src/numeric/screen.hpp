#pragma once

#include <limits>
#include <span>
#include <vector>

#include "graphveil/numeric/points.hpp"

namespace graphveil::numeric {

using Singles = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Finds, in single precision and with room for its rounding, the few points that may be among a query's nearest.
class Screen {
 public:
  /// It stores the points in this `order`. Corrected points have to be in their own.
  Screen(const Points& points, std::vector<int> order);

  /// Forgets the earlier queries.
  void begin(std::span<const int> queries, size_t count);
  /// Compares the queries at some places in that list with a run of the stored points.
  void compare(std::span<const int> places, parallel::Range run);
  /// Fewer than `count` only if the query has met fewer.
  std::vector<int> candidates(int place);

 private:
  struct Entry {
    float lower, upper;  ///< Bounds on the squared distance.
    int point;
  };

  struct Shortlist {
    float reach = std::numeric_limits<float>::infinity();  ///< No point beyond this can be among the nearest.
    size_t next_trim = 0;
    std::vector<Entry> entries;
  };

  void fill(Singles& rows, std::span<const int> indices) const;
  void scan(std::span<const float> bounds, Index first, int place);
  void trim(Shortlist& list) const;

  const Points& points_;
  std::vector<int> order_;
  double scale_, error_share_;
  Singles rows_, probes_;   ///< A row of each multiplies to a lower bound.
  Eigen::VectorXf errors_;  ///< Of the stored points.
  std::vector<int> queries_;
  size_t count_ = 0;
  std::vector<Shortlist> lists_;
  Singles chosen_;
  std::vector<float> bounds_;
};

}  // namespace graphveil::numeric
