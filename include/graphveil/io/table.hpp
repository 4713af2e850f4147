#pragma once

#include <filesystem>
#include <string>

#include "graphveil/core/feature_table.hpp"
#include "graphveil/core/parameter.hpp"

namespace graphveil::io {

/// Columns by name, in any letter case, or by number from 1.
struct ColumnChoice {
  std::string label;   ///< Empty takes the column named `label`, if there is one.
  std::string ignore;  ///< Separated by commas.

  static Parameters parameters();
  static ColumnChoice from(const Record& settings) { return {settings.text("label"), settings.text("ignore")}; }
};

/// A table of delimited text, plain or gzipped. docs/data.md has the rules.
FeatureTable read_table(const std::filesystem::path& path, const ColumnChoice& choice = {});

}  // namespace graphveil::io
