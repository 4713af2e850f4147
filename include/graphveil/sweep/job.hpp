#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graphveil/core/parameter.hpp"

namespace graphveil::sweep {

constexpr size_t most_cells = 5'000'000;

/// A parameter and some of its values.
struct Choices {
  std::string name;
  std::vector<Value> values;
};

/// Picks the cells that have, for each of these parameters, one of its values.
using Selection = std::vector<Choices>;

bool matches(const Selection& selection, const Record& cell);

/// From "method=emins,emaxs,seed=0..4". Nothing if `parameters` lack one of the keys.
std::optional<Selection> parse_selection(std::string_view text, std::span<const Parameter> parameters);

/// Refuses a selection that `parse_selection` could use for no experiment. `known` has all their parameters.
[[noreturn]] void refuse_selection(std::string_view text, std::span<const Parameter> known);

/// From `from` up to and including `to`.
std::vector<Value> value_range(double from, double to, double step);

struct Grid {
  std::string experiment;
  std::string place;  ///< File and line, for messages.
  Parameters parameters;
  /// The axes multiply. The parameters of one axis are zipped: they step together.
  std::vector<std::vector<Choices>> axes;
  std::vector<Selection> exclusions;

  /// Gives a parameter these values, in place of any that it has.
  void set(Choices choices);
  /// Before exclusions.
  [[nodiscard]] double size() const;
  /// Each cell has every parameter. The last axis moves fastest.
  void for_each_cell(const std::function<void(Record)>& visit) const;
};

struct Job {
  std::string text;  ///< With all that it includes.
  std::vector<Grid> grids;
  double cell_time_limit = 0;  ///< Seconds; 0 is none.
};

/// `overrides` are selections; each of their keys replaces values in the grids that can have it.
Job parse_job(std::string text, const std::string& name, std::span<const std::string> overrides = {});
Job read_job(const std::filesystem::path& path, std::span<const std::string> overrides = {});

}  // namespace graphveil::sweep
