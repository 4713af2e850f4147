#pragma once

#include <optional>

#include "graphveil/core/feature_table.hpp"
#include "graphveil/ppda/anchors.hpp"
#include "graphveil/ppda/embed.hpp"

/// The clients' side of PPDA: from the rows of one table to the server's messages.
namespace graphveil::ppda {

/// Of the anchors and of differential privacy.
Parameters protocol_parameters();
/// Those, and what a simulation can vary besides.
Parameters exchange_parameters();

constexpr int64_t most_clients = 20'000'000;
constexpr double most_pairs = 2e7;

struct Shape {
  int64_t clients = 0, anchors = 0, dimension = 0;
  double pairs = 0;  ///< About how many are known.
};

/// Settles the numbers that `settings` leave open for a table of this size, and refuses those that do not fit it.
Shape shape_for(int64_t rows, int64_t columns, const Record& settings);

/// What the server must not know.
struct Blinding {
  Secret anchors, noise;
  double radius;  ///< Of the simplex.

  /// The least radius, in units of the rows' largest norm, that hides the direction of their mean.
  static constexpr double margin = 4;
  /// For a simulation, from its seed.
  static Blinding throwaway(const FeatureTable& table, const Record& settings);
};

struct Exchange {
  std::vector<int> rows;               ///< Each client's row of the table, ascending.
  Messages messages;                   ///< Only those for this rank.
  std::optional<Placement> placement;  ///< Of secret anchors.
  double frame_seconds;                ///< The server's work on the anchors.
};

Exchange exchange(const parallel::Team& team, const FeatureTable& table, const Record& settings,
                  const Blinding& blinding);

/// Without any client yet.
Messages blind_messages(int64_t anchors, int64_t features, double radius);

inline Eigen::Map<const numeric::RowMajor> matrix_of(const FeatureTable& table) {
  return {table.values.data(), table.rows, table.columns};
}

}  // namespace graphveil::ppda
