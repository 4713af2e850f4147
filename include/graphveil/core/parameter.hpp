#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphveil/core/record.hpp"

namespace graphveil {

/// The one declaration behind a command-line option, a job key, a part of a task's hash and a result column.
struct Parameter {
  std::string name;
  Value fallback;  ///< The default, which also fixes the type.
  std::string help;
  double least = 0;
  double most = 1e9;
  std::vector<std::string> choices = {};  ///< Empty for free text.
  bool required = false;

  /// The value in this parameter's type and spelling. Text is read as a number where one is due.
  [[nodiscard]] Value accept(const Value& value) const;
};

using Parameters = std::vector<Parameter>;

Parameter choice(std::string name, std::string fallback, std::vector<std::string> choices, std::string help);
const Parameter& seed_parameter();

/// Joins lists; of two parameters with one name the first stays.
Parameters operator+(Parameters first, const Parameters& second);

/// Ignores letter case, and takes '-' for '_'.
const Parameter* find_parameter(std::span<const Parameter> parameters, std::string_view name);
std::vector<std::string> names_of(std::span<const Parameter> parameters);

/// The defaults, overridden by `given` after it is checked.
Record settings_for(std::span<const Parameter> parameters, const Record& given = {});

/// The part of `settings` that `parameters` declare.
Record select(const Record& settings, std::span<const Parameter> parameters);

}  // namespace graphveil
