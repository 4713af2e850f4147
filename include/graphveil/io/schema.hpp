#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphveil::io {

/// What sites agree on about their tables, so that none of them scales by its own statistics.
struct Schema {
  struct Column {
    std::string name;
    double least = 0, most = 0;           ///< The public range of a number, which becomes -0.5 to 0.5.
    std::vector<std::string> categories;  ///< Otherwise. Two rows that differ in it are 1 apart.
    std::optional<std::string> blank;     ///< The value that an empty cell stands for.

    [[nodiscard]] size_t features() const { return categories.size() > 2 ? categories.size() : 1; }
  };

  std::vector<Column> columns;  ///< Sorted by name, whatever their order in the schema or a table.
  std::vector<std::string> ignored;

  /// Of TOML. `further_keys` are let pass, for a file that holds a schema among other things.
  static Schema parse(std::string_view text, const std::vector<std::string>& further_keys = {});
  [[nodiscard]] std::string toml() const;

  /// No row within the ranges has a larger norm.
  [[nodiscard]] double radius() const;
};

/// Round numbers at or beyond the ends of a range, about a fifth of its width apart.
std::pair<double, double> rounded_out(double least, double most);

}  // namespace graphveil::io
