#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graphveil/core/feature_table.hpp"

/// The synthetic data of the PPDA paper.
namespace graphveil::ppda {

struct Generator {
  std::string name;
  int dimension;  ///< The paper's.
  int classes;    ///< 0 for a Gaussian field: columns drawn from N(0, L^+), L the Laplacian of a random graph.
  int64_t most_rows;
};

/// er, ba, rgg and blobs.
const std::vector<Generator>& generators();
/// Ignores letter case. Null for any other name.
const Generator* find_generator(std::string_view name);

FeatureTable generate(const Generator& generator, int64_t rows, int dimension, int64_t seed);

}  // namespace graphveil::ppda
