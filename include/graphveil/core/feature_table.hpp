#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace graphveil {

/// Rows of numeric features, with or without a class for each.
struct FeatureTable {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<double> values;  ///< Row by row.
  std::vector<int> labels;     ///< From 0, in order of first appearance; may be empty.
  int classes = 0;
  std::vector<std::string> remarks;  ///< What the user should be told about how the file was read.
};

}  // namespace graphveil
