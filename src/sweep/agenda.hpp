#pragma once

#include <string>
#include <vector>

#include "graphveil/sweep/folder.hpp"
#include "graphveil/sweep/scheduler.hpp"
#include "graphveil/sweep/sweep.hpp"

namespace graphveil::sweep {

/// What one run has to do, given what earlier runs have done.
struct Agenda {
  std::vector<Duty> duties;  ///< For each task.
  std::vector<bool> own;     ///< For each task: whether it is in this run's shard.
  std::vector<Entry>
      entries;  ///< To be written first: results that are dropped, and verdicts on tasks that killed runs.
  bool crashes_known = false;             ///< Some task of this job has killed its process.
  std::vector<std::string> other_builds;  ///< That made results which this run keeps.
  int64_t tasks_due = 0;
  double core_seconds = 0;
};

/// Keeps the finished cells of earlier jobs in the manifest, and plans those whose results this run drops.
void add_earlier_cells(Plan& plan, const Manifest& earlier, const Ledger& ledger, const Options& options);

Agenda make_agenda(const Plan& plan, const Ledger& ledger, const Folder& folder, const Options& options);

/// How many runs in a row have died while this task ran alone, without its checkpoint moving on.
int deaths_of(const Entry* entry, const std::string& checkpoint);

}  // namespace graphveil::sweep
