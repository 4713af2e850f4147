#include "graphveil/sweep/scheduler.hpp"

#include <algorithm>

namespace graphveil::sweep {

Scheduler::Scheduler(std::span<const Task> tasks, std::vector<Duty> duties, int ranks)
    : tasks_(tasks), duties_(std::move(duties)), urgency_(tasks.size()), dependents_(tasks.size()), held_(ranks, -1) {
  for (int rank = ranks; rank-- > 0;) idle_.push_back(rank);
  for (const Task& task : tasks) ready_by_data_.resize(std::max<size_t>(ready_by_data_.size(), task.data + 1));
  for (int task = static_cast<int>(tasks.size()); task-- > 0;) {
    if (duties_[task] == Duty::none) continue;
    urgency_[task] += tasks[task].seconds;
    if (const int input = tasks[task].input; input != no_input && duties_[input] != Duty::none) {
      dependents_[input].push_back(task);
      urgency_[input] = std::max(urgency_[input], urgency_[task]);
    } else {
      make_ready(task);
    }
  }
}

void Scheduler::make_ready(int task) {
  if (duties_[task] == Duty::alone) urgency_[task] = -1;
  ready_.emplace(-urgency_[task], task);
  if (is_plain(task)) ready_by_data_[tasks_[task].data].emplace(-urgency_[task], task);
}

Assignment Scheduler::assign(int task, std::vector<int> ranks) {
  ready_.erase({-urgency_[task], task});
  ready_by_data_[tasks_[task].data].erase({-urgency_[task], task});
  for (const int rank : ranks) {
    std::erase(idle_, rank);
    held_[rank] = tasks_[task].data;
  }
  exclusive_ = duties_[task] == Duty::alone;
  return {task, std::move(ranks)};
}

std::optional<Assignment> Scheduler::next() {
  if (ready_.empty() || idle_.empty() || (exclusive_ && !all_idle())) return std::nullopt;
  const int first = ready_.begin()->second;
  if (!is_plain(first)) {
    const int needed = tasks_[first].ranks;
    if (duties_[first] == Duty::alone ? !all_idle() : std::ssize(idle_) < needed) return std::nullopt;
    return assign(first, {idle_.rbegin(), idle_.rbegin() + needed});
  }
  const auto holder = std::ranges::find(idle_, tasks_[first].data, [&](int rank) { return held_[rank]; });
  if (holder != idle_.end()) return assign(first, {*holder});

  constexpr double brief_seconds = 1;  // below this, the order of work matters less than reading data again
  const int rank = idle_.back();
  if (held_[rank] >= 0 && !ready_by_data_[held_[rank]].empty()) {
    const int familiar = ready_by_data_[held_[rank]].begin()->second;
    if (2 * urgency_[familiar] >= urgency_[first] || urgency_[first] < brief_seconds) return assign(familiar, {rank});
  }
  return assign(first, {rank});
}

void Scheduler::hand_back(int rank) { idle_.push_back(rank); }

void Scheduler::succeed(int task) {
  for (const int dependent : dependents_[task]) make_ready(dependent);
}

void Scheduler::try_alone(int task) {
  duties_[task] = Duty::alone;
  make_ready(task);
}

}  // namespace graphveil::sweep
