#pragma once

#include <span>
#include <utility>
#include <vector>

namespace graphveil {

/// A feature's index, and its value.
using SparseRow = std::vector<std::pair<int, float>>;

/// Multinomial logistic regression with an L2 penalty, in which all classes weigh the same.
class LinearModel {
 public:
  /// Minimises the mean loss + penalty |weights|^2 / 2. Features should be of a size near 1.
  LinearModel(std::span<const SparseRow> rows, std::span<const int> labels, int classes, double penalty);

  /// A feature that was never seen counts for nothing.
  [[nodiscard]] std::vector<float> logits(const SparseRow& row) const;
  [[nodiscard]] float weight(int feature, int label) const;

 private:
  size_t classes_;
  std::vector<float> weights_;  ///< The biases, and then those of each feature.
};

/// Rows of `columns` values, with each column at mean 0 and variance 1.
std::vector<SparseRow> standardised(std::span<const float> values, size_t columns);

double cross_entropy(std::span<const float> logits, int label);

/// The class with the highest logit, for each row of `classes` logits.
std::vector<int> likeliest(std::span<const float> logits, int classes);

/// Each row's class by a model that was fitted to the other folds of five.
std::vector<int> cross_validated(std::span<const SparseRow> rows, std::span<const int> labels, int classes,
                                 double penalty);

}  // namespace graphveil
