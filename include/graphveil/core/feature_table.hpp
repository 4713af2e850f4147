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
  std::vector<std::string> names;     ///< Of the features, if they come from a file; empty for one that has none there.
  std::vector<size_t> other_columns;  ///< The file's columns that give no feature.
  double radius = 0;                  ///< The largest norm that public ranges allow a row; 0 without them.
  std::vector<std::string> remarks;   ///< What the user should be told about how the file was read.
};

}  // namespace graphveil
