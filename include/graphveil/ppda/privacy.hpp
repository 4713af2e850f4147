#pragma once

#include "graphveil/core/parameter.hpp"
#include "graphveil/ppda/secret.hpp"

/// Local differential privacy: each row is clipped, and gets Gaussian noise, before any distance is taken.
namespace graphveil::ppda {

/// `epsilon` and `delta`.
Parameters privacy_parameters();
const Parameter& clip_parameter();

/// The least deviation that gives (epsilon, delta) for a sensitivity of 1 (Balle and Wang 2018, Theorem 8).
double gaussian_deviation(double epsilon, double delta);

struct Mechanism {
  /// `public_radius` serves if the settings give no `clip_radius`. Refuses settings that would guarantee nothing.
  Mechanism(const Record& settings, double public_radius);

  [[nodiscard]] bool is_on() const { return deviation > 0; }
  /// `indices` number the rows, so that each gets noise of its own on any rank.
  void apply(numeric::Matrix& rows, std::span<const int> indices, const Secret& noise) const;

  double radius = 0, deviation = 0;
};

}  // namespace graphveil::ppda
