#pragma once

#include "graphveil/numeric/points.hpp"

namespace graphveil::ppda {

/// The affine span of the anchors, as the server knows it.
struct Frame {
  explicit Frame(const numeric::Matrix& coordinates);

  numeric::RowVector centre;
  numeric::Matrix anchors;  ///< Centred.
  numeric::Svd svd;         ///< Of `anchors`.

  [[nodiscard]] numeric::Index rank() const { return svd.values.size(); }
  [[nodiscard]] bool spans_everything() const { return rank() == anchors.cols(); }
};

/// All that the distances say about each client.
struct Projection {
  numeric::Matrix inside;   ///< Its projection on the span, along the columns of `Frame::svd.right`.
  numeric::Vector outside;  ///< Its distance from the span.
};

/// One matrix product for all clients: squared distances to centred anchors are linear in the projection.
Projection project(const Frame& frame, const numeric::Matrix& distances);

/// The mean cosine between two clients' parts outside the span, from 0 to 1. Distances do not tell it, so it is
/// estimated on the anchors, which are rows like any other: each pair is left out of the span of the rest.
double residual_cosine(const Frame& frame);

/// distance^2 = |inside_i - inside_j|^2 + outside_i^2 + outside_j^2 - 2 cosine outside_i outside_j.
numeric::Points exact_embedding(const Projection& projection, double cosine);

}  // namespace graphveil::ppda
