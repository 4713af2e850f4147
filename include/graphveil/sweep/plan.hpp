#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphveil/sweep/job.hpp"
#include "graphveil/sweep/manifest.hpp"

namespace graphveil::sweep {

struct Task {
  Digest id;  ///< Of the experiment, stage, version, settings, ranks, data and input.
  int schema = 0;
  int data = 0;
  std::string stage = {};
  std::string settings = {};  ///< An encoded Record.
  double seconds = 0;
  int input = no_input;  ///< An earlier task.
  int ranks = 1;
};

struct Plan {
  Manifest manifest;
  size_t job_cells = 0;  ///< The first of the manifest's; any others are from earlier jobs.
  std::vector<Task> tasks;
  size_t job_tasks = 0;  ///< Any after these are for owed cells.

  /// Equal for plans that `shard_of_each` splits alike.
  [[nodiscard]] std::string fingerprint() const;
};

/// Reads each data set once, and refuses the job if any cell cannot run.
Plan make_plan(const Job& job, const fs::path& data_folder);

/// Adds the tasks of the manifest's owed cells.
void plan_owed_cells(Plan& plan, const fs::path& data_folder);

/// Splits the estimated work evenly, and keeps each task with its input.
std::vector<int> shard_of_each(const Plan& plan, int shards);

}  // namespace graphveil::sweep
