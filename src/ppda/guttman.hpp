#pragma once

#include "graphveil/numeric/petsc.hpp"
#include "graphveil/ppda/smacof.hpp"

namespace graphveil::ppda {

/// The Guttman transform X <- V^+ B(X) X. With r for a wanted distance over the present one, a client x gets
/// V11 X = sum over its anchors of (a + r (x - a)) + sum over its known pairs of r (x - x').
class Guttman {
 public:
  /// Collective. It works on `configuration` in place.
  Guttman(parallel::Team& team, const Frame& frame, const Observations& observations, Configuration& configuration,
          const SmacofOptions& options);

  /// The most iterations that `apply` takes at once; the same on all ranks.
  [[nodiscard]] int64_t longest_stride() const;

  /// Collective. Returns this rank's share of the stress before each move.
  std::vector<double> apply(int64_t iterations);

 private:
  void prepare_solver(double tolerance);
  /// False, with nothing changed, if so many iterations at once would lose precision.
  bool pull_by_anchors(numeric::Index first, numeric::Index size, std::span<double> stresses);
  void advance(numeric::Index first, numeric::Index size, std::span<double> stresses);
  double pull_by_pairs();
  void solve_for_clients();
  double move_clients_and_anchors();

  parallel::Team& team_;
  const Observations& observations_;
  numeric::Matrix &clients_, &anchors_;
  numeric::Matrix apart_;    ///< The distances between anchors, if they move.
  numeric::Matrix weights_;  ///< Clients x anchors; empty if all are 1 and the anchors stay.
  numeric::Vector degrees_;  ///< The diagonal of V11.
  numeric::Vector anchor_norms_;
  numeric::Matrix gram_;  ///< Of the anchors.
  bool has_pairs_;
  bool independent_;        ///< Each client moves on its own (Eq. 18), so the next two need hold only a tile of them.
  numeric::Matrix shares_;  ///< Clients x anchors: weight - r, or after a longer stride its c.
  numeric::Matrix pulls_;   ///< The right-hand side.
  numeric::OwnedMat anchor_matrix_, client_matrix_, share_matrix_, pull_matrix_;
  numeric::OwnedKsp solver_;  ///< Only with known pairs; V11 is otherwise diagonal.
};

}  // namespace graphveil::ppda
