#pragma once

#include <optional>

#include "graphveil/ppda/exchange.hpp"

/// What a server reconstructs of the rows, knowing each column's mean and variance. Each attack is really run.
namespace graphveil::ppda {

/// Measures take in all clients up to this number. Beyond it they are estimated, so that their time stays linear.
constexpr int64_t most_measured = 20000;

struct Recovery {
  double share = 0;          ///< Of the variance of all features.
  numeric::Vector features;  ///< The share of each one's variance; 0 for a constant.
};

/// From a copy of the rows in their own coordinates, which is moved onto the means. A column that noise has widened
/// is shrunk back.
Recovery recover_copy(const numeric::Matrix& rows, const numeric::Matrix& copy);

/// As `recover_copy`, with each feature that has two values rounded to the nearer, unless that is worse.
struct Rounding {
  Recovery recovery;
  double exact_rows;  ///< The share of the rows that come back with all those features right.
};
/// Nothing if there is no such feature.
std::optional<Rounding> recover_by_rounding(const numeric::Matrix& rows, const numeric::Matrix& copy);

/// From the rows in an unknown frame. It takes the k-th principal axis for the column with the k-th largest variance,
/// with the best sign, and scaled to that variance where that is better. An axis that has about two values is also
/// tried for each binary column.
Recovery recover_by_axes(const numeric::Matrix& rows, const numeric::Matrix& seen);

/// As that, for a server that guesses right which axis each column follows most closely.
Recovery recover_by_nearest_axis(const numeric::Matrix& rows, const numeric::Matrix& seen);

/// From the rows in an unknown frame, of which `known` are known, by ridge regression on those. It is scored on the
/// other rows, of which there is at least one, and is the mean of a few random choices.
Recovery recover_from_rows(const numeric::Matrix& rows, const numeric::Matrix& seen, numeric::Index known,
                           int64_t seed);

/// The true rows beside what the server makes of the messages, for at most `most_measured` clients.
struct Sight {
  /// Collective. The server is free to solve exactly, whichever solver it then clusters with.
  Sight(parallel::Team& team, const FeatureTable& table, const Exchange& exchange);

  /// What someone who knows the anchors makes of them.
  [[nodiscard]] numeric::Matrix copy() const { return seen.leftCols(back.cols()) * back.transpose(); }
  /// The best attack that the protocol's server has.
  [[nodiscard]] Recovery exposure() const;

  numeric::Matrix rows, seen;
  numeric::Matrix back;  ///< The axes of `seen` among the features.
  bool anchors_known;
};

}  // namespace graphveil::ppda
