#pragma once

#include <vector>

#include "graphveil/core/feature_table.hpp"
#include "graphveil/ppda/embed.hpp"

/// The clients' side of PPDA, simulated from one table.
namespace graphveil::ppda {

Parameters exchange_parameters();

struct Shape {
  int64_t clients = 0, anchors = 0, dimension = 0;
  double pairs = 0;  ///< About how many are known.
};

/// Settles the numbers that `settings` leave open for a table of this size, and refuses those that do not fit it.
Shape shape_for(int64_t rows, int64_t columns, const Record& settings);

struct Exchange {
  std::vector<int> rows;  ///< Each client's row of the table, ascending.
  Messages messages;      ///< Only those for this rank.
  double frame_seconds;   ///< The server's work on the anchors.
};

Exchange exchange(const parallel::Team& team, const FeatureTable& table, const Record& settings);

inline Eigen::Map<const numeric::RowMajor> matrix_of(const FeatureTable& table) {
  return {table.values.data(), table.rows, table.columns};
}

}  // namespace graphveil::ppda
