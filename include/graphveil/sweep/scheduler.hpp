#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "graphveil/sweep/plan.hpp"

namespace graphveil::sweep {

/// What a run has to do about a task.
enum class Duty : uint8_t {
  none,
  run,
  guarded,  ///< It was running when a run died: a child process runs it.
  alone,    ///< The same, while nothing else runs, and after all other work.
};

struct Assignment {
  int task = 0;
  std::vector<int> ranks;
};

/// Decides which task runs where. It does no input or output.
///
/// The task at the head of the longest chain of work goes first, except that a rank stays with the data it holds
/// for a task at least half as urgent. A task for several ranks holds back the others until it has them.
class Scheduler {
 public:
  /// A task whose input has no duty finds that input ready.
  Scheduler(std::span<const Task> tasks, std::vector<Duty> duties, int ranks);

  /// Nothing until a rank or a task is handed back.
  std::optional<Assignment> next();
  void hand_back(int rank);
  /// Its dependents become ready.
  void succeed(int task);
  void try_alone(int task);

  [[nodiscard]] Duty duty(int task) const { return duties_[task]; }
  [[nodiscard]] bool all_idle() const { return idle_.size() == held_.size(); }

 private:
  using Queue = std::set<std::pair<double, int>>;  ///< Minus the urgency, and the task.

  void make_ready(int task);
  [[nodiscard]] bool is_plain(int task) const { return tasks_[task].ranks == 1 && duties_[task] != Duty::alone; }
  Assignment assign(int task, std::vector<int> ranks);

  std::span<const Task> tasks_;
  std::vector<Duty> duties_;
  std::vector<double> urgency_;
  std::vector<std::vector<int>> dependents_;
  Queue ready_;
  std::vector<Queue> ready_by_data_;  ///< Only plain tasks.
  std::vector<int> idle_;
  std::vector<int> held_;  ///< The data set that each rank used last, or -1.
  bool exclusive_ = false;
};

}  // namespace graphveil::sweep
