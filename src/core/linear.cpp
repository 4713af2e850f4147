#include "graphveil/core/linear.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/stop.hpp"

namespace graphveil {

// Nesterov's method, with a step size for each feature.
LinearModel::LinearModel(std::span<const SparseRow> rows, std::span<const int> labels, int classes, double penalty)
    : classes_(classes) {
  constexpr int rounds = 300;
  std::vector<float> shares(classes);
  for (const int label : labels) ++shares[label];
  const auto present = static_cast<float>(classes - std::ranges::count(shares, 0.0F));
  for (float& share : shares) share = share > 0 ? 1 / (share * present) : 0;

  // A diagonal bound on the Hessian, by the rows' absolute sums.
  std::vector<float> curvatures(1);
  for (size_t i = 0; i < rows.size(); ++i) {
    float length = 1;
    for (const auto& [feature, value] : rows[i]) length += std::abs(value);
    curvatures[0] += shares[labels[i]] * length / 2;
    for (const auto& [feature, value] : rows[i]) {
      if (std::ssize(curvatures) < feature + 2) curvatures.resize(feature + 2);
      curvatures[feature + 1] += shares[labels[i]] * length * std::abs(value) / 2;
    }
  }

  weights_.resize(curvatures.size() * classes_);
  std::vector<float> last = weights_;
  std::vector<float> gradient = weights_;
  for (int round = 0; round < rounds; ++round) {
    stop::check();
    std::ranges::fill(gradient, 0.0F);
    for (size_t i = 0; i < rows.size(); ++i) {
      std::vector<float> errors = logits(rows[i]);
      const float top = std::ranges::max(errors);
      float sum = 0;
      for (float& error : errors) sum += error = std::exp(error - top);
      errors[labels[i]] -= sum;
      for (size_t k = 0; k < classes_; ++k) gradient[k] += errors[k] *= shares[labels[i]] / sum;
      for (const auto& [feature, value] : rows[i]) {
        for (size_t k = 0; k < classes_; ++k) gradient[(feature + 1) * classes_ + k] += value * errors[k];
      }
    }
    const float momentum = round + 1 < rounds ? static_cast<float>(round) / static_cast<float>(round + 3) : 0;
    for (size_t i = 0; i < weights_.size(); ++i) {
      const float decay = i < classes_ ? 0 : static_cast<float>(penalty);
      const float next =
          weights_[i] - (gradient[i] + decay * weights_[i]) / (curvatures[i / classes_] + decay + 1e-12F);
      weights_[i] = next + momentum * (next - std::exchange(last[i], next));
    }
  }
}

float LinearModel::weight(int feature, int label) const {
  const size_t place = (feature + 1) * classes_ + label;
  return place < weights_.size() ? weights_[place] : 0;
}

std::vector<float> LinearModel::logits(const SparseRow& row) const {
  std::vector<float> result(weights_.begin(), weights_.begin() + static_cast<std::ptrdiff_t>(classes_));
  for (const auto& [feature, value] : row) {
    for (size_t k = 0; k < classes_; ++k) result[k] += value * weight(feature, static_cast<int>(k));
  }
  return result;
}

std::vector<SparseRow> standardised(std::span<const float> values, size_t columns) {
  std::vector<SparseRow> rows(values.size() / columns);
  const auto count = static_cast<double>(rows.size());
  for (size_t column = 0; column < columns; ++column) {
    double mean = 0;
    double variance = 0;
    for (size_t row = 0; row < rows.size(); ++row) mean += values[row * columns + column];
    mean /= count;
    for (size_t row = 0; row < rows.size(); ++row)
      variance += std::pow(values[row * columns + column] - mean, 2) / count;
    for (size_t row = 0; row < rows.size() && variance > 0; ++row)
      rows[row].emplace_back(column, (values[row * columns + column] - mean) / std::sqrt(variance));
  }
  return rows;
}

double cross_entropy(std::span<const float> logits, int label) {
  const double top = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - top);
  return std::log(sum) + top - logits[label];
}

std::vector<int> likeliest(std::span<const float> logits, int classes) {
  std::vector<int> labels;
  for (auto row = logits.begin(); row != logits.end(); row += classes)
    labels.push_back(static_cast<int>(std::max_element(row, row + classes) - row));
  return labels;
}

std::vector<int> cross_validated(std::span<const SparseRow> rows, std::span<const int> labels, int classes,
                                 double penalty) {
  constexpr size_t folds = 5;
  std::vector<size_t> order(rows.size());  // by class, so that the folds are stratified
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {}, [&](size_t row) { return labels[row]; });
  std::vector<int> guesses(rows.size());
  for (size_t fold = 0; fold < folds; ++fold) {
    std::vector<SparseRow> others;
    std::vector<int> their_labels;
    for (size_t place = 0; place < order.size(); ++place) {
      if (place % folds == fold) continue;
      others.push_back(rows[order[place]]);
      their_labels.push_back(labels[order[place]]);
    }
    const LinearModel model(others, their_labels, classes, penalty);
    for (size_t place = fold; place < order.size(); place += folds)
      guesses[order[place]] = likeliest(model.logits(rows[order[place]]), classes)[0];
  }
  return guesses;
}

}  // namespace graphveil
