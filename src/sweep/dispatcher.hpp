#pragma once

#include <map>
#include <set>

#include "sweep/agenda.hpp"
#include "sweep/messages.hpp"
#include "sweep/progress.hpp"

namespace graphveil::sweep {

/// Hands out an agenda's tasks and writes down what becomes of them. It runs on a thread of rank 0, beside that
/// rank's own work, and is the only writer of the run's journal.
class Dispatcher {
 public:
  Dispatcher(const Plan& plan, const Agenda& agenda, const Options& options, double cell_time_limit,
             const Ledger& ledger, Journal& journal);

  /// Until all is done, or a stop has been asked for and answered. `trouble` says what else has gone wrong, if
  /// anything.
  void run(const std::function<std::string()>& trouble);

  /// What ended the run early, other than a request to stop.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Some rank is still in a task, and only the end of its process will free it.
  [[nodiscard]] bool ranks_stuck() const { return !task_of_rank_.empty(); }

 private:
  struct Running {
    int leader = 0;
    int unheard = 0;  ///< Its ranks that have not answered a stop.
    AwakeWatch watch;
  };

  void start(const Assignment& assignment);
  void settle(int rank, const Report& report);
  void end(int task, Event event, const Report& report);
  void fail_overdue_teams();
  void begin_stop();
  void release_the_living();
  /// Stops the run if `action` throws: on a full disk, say.
  void attempt(const std::function<void()>& action);

  const Plan& plan_;
  const Options& options_;
  const Ledger& ledger_;
  Journal& journal_;
  Folder folder_;
  Scheduler scheduler_;
  Progress progress_;
  double cell_time_limit_;
  bool guard_all_;
  std::set<fs::path> checkpoints_;  ///< Listed once, so that no task asks the file server for its own.
  std::map<int, Running> running_;  ///< By task.
  std::map<int, int> task_of_rank_;
  std::optional<Stopwatch> stopping_;
  std::string error_;
};

}  // namespace graphveil::sweep
