#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "graphveil/core/error.hpp"
#include "graphveil/sweep/folder.hpp"

namespace graphveil::sweep {

struct Options {
  fs::path job, folder, data_folder;
  std::vector<std::string> overrides;  ///< Selections, as `parse_selection` reads them.
  std::vector<std::string> redo;
  bool retry_failed = false;
  bool prepare_only = false;  ///< Records the cells and drops what is to be redone, but runs no task.
  int shard = 0, shards = 1;
  double time_limit = 0;  ///< Seconds; 0 is none.
  std::string build;      ///< The program's fingerprint.
  Record attributes;      ///< For results.h5.
};

struct Forecast {
  int64_t cells = 0, cells_done = 0;  ///< Of the whole job.
  int64_t tasks = 0, tasks_due = 0;   ///< Of this shard.
  double core_hours = 0;              ///< For the tasks that are due.
  int ranks_needed = 1;
  std::vector<std::string> other_builds;
};

/// What `run` would do. It writes nothing, and needs no MPI.
Forecast forecast(const Options& options);

struct Summary {
  ExitStatus exit_status = exit_done;
  int64_t tasks_run = 0;
  Status status;
  std::vector<store::Table> tables;
};

/// Collective over MPI_COMM_WORLD. On rank 0 it calls `conclude` when the results are written, and returns the exit
/// status; the other ranks return `exit_done`. If a rank will not leave its task, it ends all processes instead.
ExitStatus run(const Options& options, const std::function<void(const Summary&)>& conclude);

/// A sweep starts its own program with this one argument, and the program then has to call `serve_guarded_tasks`.
constexpr std::string_view guarded_command = "run-guarded-tasks";
void serve_guarded_tasks();

}  // namespace graphveil::sweep
