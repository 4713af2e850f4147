#include "graphveil/core/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

namespace graphveil {
namespace {

struct Contingency {
  Contingency(std::span<const int> truth, std::span<const int> guess) : total(static_cast<double>(truth.size())) {
    if (truth.empty() || truth.size() != guess.size()) throw std::logic_error("labellings of unequal or no length");
    for (size_t i = 0; i < truth.size(); ++i) {
      ++rows[truth[i]];
      ++columns[guess[i]];
      ++cells[{truth[i], guess[i]}];
    }
  }

  double total;
  std::map<int, double> rows, columns;
  std::map<std::pair<int, int>, double> cells;
};

double entropy(const auto& counts, double total) {
  double sum = 0;
  for (const auto& [label, count] : counts) sum -= count / total * std::log(count / total);
  return sum;
}

double pairs_within(const auto& counts) {
  double sum = 0;
  for (const auto& [label, count] : counts) sum += count * (count - 1) / 2;
  return sum;
}

}  // namespace

double accuracy(std::span<const int> truth, std::span<const int> guess) {
  Contingency table(truth, guess);
  double right = 0;
  for (const auto& [label, count] : table.rows) right += table.cells[{label, label}];
  return right / table.total;
}

double balanced_accuracy(std::span<const int> truth, std::span<const int> guess) {
  Contingency table(truth, guess);
  double recalls = 0;
  for (const auto& [label, count] : table.rows) recalls += table.cells[{label, label}] / count;
  return recalls / static_cast<double>(table.rows.size());
}

double majority_rate(std::span<const int> truth) {
  const Contingency table(truth, truth);
  double most = 0;
  for (const auto& [label, count] : table.rows) most = std::max(most, count);
  return most / table.total;
}

double normalised_mutual_information(std::span<const int> truth, std::span<const int> guess) {
  const Contingency table(truth, guess);
  const double apart = entropy(table.rows, table.total) + entropy(table.columns, table.total);
  return apart == 0 ? 1 : std::clamp(2 * (apart - entropy(table.cells, table.total)) / apart, 0.0, 1.0);
}

double adjusted_rand_index(std::span<const int> truth, std::span<const int> guess) {
  const Contingency table(truth, guess);
  const double rows = pairs_within(table.rows);
  const double columns = pairs_within(table.columns);
  const double both = pairs_within(table.cells);
  if (both == rows && both == columns) return 1;
  const double chance = rows * columns / (table.total * (table.total - 1) / 2);
  return (both - chance) / ((rows + columns) / 2 - chance);
}

double auroc(std::span<const int> truth, std::span<const double> scores) {
  std::array<std::vector<double>, 2> by_class;
  for (size_t i = 0; i < truth.size(); ++i) by_class.at(truth[i]).push_back(scores[i]);
  std::ranges::sort(by_class[0]);
  double wins = 0;
  for (const double score : by_class[1]) {
    const auto ties = std::ranges::equal_range(by_class[0], score);
    wins += static_cast<double>(ties.begin() - by_class[0].begin()) + static_cast<double>(ties.size()) / 2;
  }
  return wins / static_cast<double>(by_class[0].size() * by_class[1].size());
}

}  // namespace graphveil
