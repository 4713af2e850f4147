#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "graphveil/core/checkpoint.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/core/registry.hpp"
#include "graphveil/store/table.hpp"

namespace graphveil::parallel {
class Team;
}

/// What a sweep needs to know of a kind of experiment. A cell is one row of the results. It is computed in steps,
/// and equal steps of different cells are one task, which runs once.
namespace graphveil::sweep {

struct DataSet {
  std::string name;
  std::string hash;            ///< Of the content that is used.
  std::string file_hash = {};  ///< Where one file can be read in several ways: of all of it.

  auto operator<=>(const DataSet&) const = default;
  void fields(auto& visit) { visit(name, hash, file_hash); }
};

constexpr int no_input = -1;

struct Step {
  std::string stage;
  int version = 1;       ///< Raise it when the results change, so that stored ones are not reused.
  Record settings;       ///< All that the result depends on, beside the data and the input, and no more.
  double seconds = 0;    ///< A rough estimate on one core, for the order of work and for `--dry-run`.
  int input = no_input;  ///< An earlier step of the cell, whose artefact this one reads.
  int ranks = 1;
  std::string owner = {};  ///< Another experiment that has this very stage, and so shares the task.
};

struct Recipe {
  DataSet data;
  std::vector<Step> steps;
};

struct Context {
  const std::string& stage;
  const Record& settings;
  const std::string& data_hash;  ///< As it was at planning.
  const std::filesystem::path& data_folder;
  const std::string& input;
  parallel::Team& team;
  const Checkpoint& checkpoint;
};

struct Outcome {
  Record metrics;
  std::string artefact = {};  ///< For later steps.

  void fields(auto& visit) { visit(metrics, artefact); }
};

struct Experiment {
  static constexpr const char* kind = "experiment";

  std::function<Parameters()> parameters;
  /// The names and types of what the steps of a cell measure between them.
  std::function<Record()> metrics;
  /// Refuses a cell that cannot run. May replace an automatic setting by its value.
  std::function<Recipe(Record& cell, const std::filesystem::path& data_folder)> plan;
  /// Collective over `context.team`. A long one calls `stop::check` every second or so.
  std::function<Outcome(const Context& context)> run;
  /// Text for the end of a sweep.
  std::function<std::string(const store::Table&)> summary = nullptr;
};

using Experiments = Registry<Experiment>;

}  // namespace graphveil::sweep
