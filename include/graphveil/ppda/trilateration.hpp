#pragma once

#include "graphveil/ppda/observations.hpp"

/// The `exact` solver: squared distances to centred anchors are linear in a client's projection on their span.
namespace graphveil::ppda {

/// All that its distances to the anchors say about each client.
struct Projection {
  numeric::Matrix inside;   ///< Its projection on the span, along the columns of `Frame::svd.right`.
  numeric::Vector outside;  ///< Its distance from that.
};

/// Places each client on its own, so later clients move no earlier one. Only for noisy or missing distances does it
/// learn from the first clients: their mean and their variance along each axis.
class Trilateration {
 public:
  /// Collective. It keeps a reference to the frame.
  Trilateration(parallel::Team& team, const Frame& frame, const Observations& first);

  [[nodiscard]] Projection project(const numeric::Matrix& distances) const;

  /// The mean cosine between two clients' parts outside the span, from 0 to 1. Distances do not tell it, so it is
  /// estimated on the anchors, which are rows like any other: each pair is left out of the span of the rest.
  [[nodiscard]] double residual_cosine() const;

 private:
  [[nodiscard]] numeric::Matrix linearised(const numeric::Matrix& distances) const;
  void fill_gaps(numeric::Matrix& values) const;
  /// As `project`, but `outside` is squared, and may be negative.
  [[nodiscard]] Projection solve(const numeric::Matrix& distances) const;
  [[nodiscard]] numeric::Vector outside_noise(const numeric::Matrix& inside) const;
  void learn_mean(parallel::Team& team, const Observations& first);
  void learn_noise(parallel::Team& team, const Observations& first);

  const Frame& frame_;
  double noise_;
  double variance_ = 0;       ///< Of the noise in a value of `linearised`.
  numeric::RowVector usual_;  ///< The mean of those values, up to a constant.
  double ridge_;
  numeric::RowVector mean_, gains_;  ///< Under noise, a projection is shrunk towards the mean, axis by axis,
  double mean_outside_ = 0, outside_variance_ = 0;  ///< and so is the squared distance from it.
  double cosine_share_ = 1;                         ///< What the shrinking adds outside has no common direction.
};

}  // namespace graphveil::ppda
