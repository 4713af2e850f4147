#pragma once

#include "graphveil/io/molecules.hpp"

/// GraphCloak's case study (section V-F): does a cloak for one label spare another?
namespace graphveil::experiments {

/// Of the four most balanced labels, the two with the least covariance. The more balanced comes first.
std::pair<size_t, size_t> choose_pair(const std::vector<io::BinaryLabel>& labels);

/// The molecules that have both labels. None of their four combinations keeps more than the rarer of the two mixed
/// ones has. The choice is the same for every seed.
std::vector<int> balanced_sample(const io::BinaryLabel& target, const io::BinaryLabel& other);

}  // namespace graphveil::experiments
