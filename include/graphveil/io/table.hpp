#pragma once

#include <filesystem>
#include <string>

#include "graphveil/core/feature_table.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/io/schema.hpp"
#include "graphveil/io/sheet.hpp"

/// From a table's cells to features.
namespace graphveil::io {

/// Columns by name, in any letter case, or by number from 1.
struct ColumnChoice {
  std::string label;   ///< Empty takes the column named `label`, if there is one.
  std::string ignore;  ///< Separated by commas.
  std::string sheet = {};

  static Parameters parameters();
  static ColumnChoice from(const Record& settings) {
    return {settings.text("label"), settings.text("ignore"), settings.text("sheet")};
  }

  /// Those by which a header is known.
  [[nodiscard]] std::vector<std::string> known_names(const Schema& schema = {}) const;
};

/// Without a schema, the numbers as they are, in the table's order. With one, its columns and no others.
FeatureTable features_of(Sheet& sheet, const ColumnChoice& choice, const Schema& schema = {});

/// A schema that fits the table, with its ranges rounded outwards. Adds to `remarks` what the user has to decide.
Schema draft_schema(Sheet& sheet, const ColumnChoice& choice, std::vector<std::string>& remarks);

}  // namespace graphveil::io
