#pragma once

#include <span>

/// Each takes two labellings of the same items, with labels from 0 up.
namespace graphveil {

double accuracy(std::span<const int> truth, std::span<const int> guess);

/// The mean recall over the classes that occur in `truth`.
double balanced_accuracy(std::span<const int> truth, std::span<const int> guess);

/// The accuracy of the best constant guess.
double majority_rate(std::span<const int> truth);

/// Mutual information over the arithmetic mean of the two entropies.
double normalised_mutual_information(std::span<const int> truth, std::span<const int> guess);

double adjusted_rand_index(std::span<const int> truth, std::span<const int> guess);

/// The chance that an item of class 1 outscores one of class 0; a tie counts half. NaN if a class has no item.
double auroc(std::span<const int> truth, std::span<const double> scores);

}  // namespace graphveil
