#include "sweep/dispatcher.hpp"

#include <unistd.h>

#include "graphveil/core/bytes.hpp"
#include "graphveil/parallel/session.hpp"

namespace graphveil::sweep {
namespace {

/// How long a task may take to answer a stop, or a team its time limit.
constexpr double grace_seconds = 5;

}  // namespace

Dispatcher::Dispatcher(const Plan& plan, const Agenda& agenda, const Options& options, double cell_time_limit,
                       const Ledger& ledger, Journal& journal)
    : plan_(plan),
      options_(options),
      ledger_(ledger),
      journal_(journal),
      folder_(options.folder),
      scheduler_(plan.tasks, agenda.duties, parallel::size_of(MPI_COMM_WORLD)),
      progress_(agenda.tasks_due, agenda.core_seconds),
      cell_time_limit_(cell_time_limit),
      guard_all_(agenda.crashes_known || cell_time_limit > 0) {
  for (const fs::path& path : folder_.checkpoints()) checkpoints_.insert(path);
}

void Dispatcher::run(const std::function<std::string()>& trouble) {
  for (parallel::Backoff backoff;; backoff.pause()) {
    if (error_.empty()) error_ = trouble();
    if (stop::requested() || !error_.empty()) begin_stop();
    attempt([&] {
      while (const auto assignment = stopping_ ? std::nullopt : scheduler_.next()) start(*assignment);
    });
    if (task_of_rank_.empty() || (stopping_ && stopping_->seconds() > grace_seconds)) return;

    if (const auto message = receive(MPI_ANY_SOURCE, Tag::report)) {
      attempt([&] { settle(message->sender, decode<Report>(message->bytes)); });
      backoff.reset();
    } else {
      attempt([&] { stopping_ ? release_the_living() : fail_overdue_teams(); });
    }
    progress_.show();
  }
}

void Dispatcher::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    if (error_.empty()) error_ = error.what();
  }
}

void Dispatcher::start(const Assignment& assignment) {
  const Task& task = plan_.tasks[assignment.task];
  const Duty duty = scheduler_.duty(assignment.task);
  Order order{.task = task.id,
              .experiment = plan_.manifest.schemas[task.schema].experiment,
              .stage = task.stage,
              .settings = task.settings,
              .data_hash = plan_.manifest.data[task.data].hash,
              .input = {},
              .checkpoint = {},
              .folder = options_.folder,
              .data_folder = options_.data_folder,
              .ranks = assignment.ranks,
              .guarded = guard_all_ || duty != Duty::run,
              .time_limit = cell_time_limit_};
  if (!checkpoints_.empty() && checkpoints_.contains(folder_.checkpoint_path(task.id)))
    order.checkpoint = folder_.checkpoint(task.id);
  if (task.input != no_input) {
    std::optional<std::string> input = ledger_.artefact(*ledger_.find(plan_.tasks[task.input].id));
    if (!input) throw std::runtime_error("a stored artefact was damaged during the run");
    order.input = std::move(*input);
  }

  Entry started{Event::started, task.id};
  if (duty == Duty::alone) {
    started.detail = store::digest_of(order.checkpoint).hex();
    started.deaths = deaths_of(ledger_.find(task.id), order.checkpoint) + 1;  // if this run dies too
  }
  journal_.write(std::move(started));
  const std::string bytes = encode(order);
  for (const int rank : assignment.ranks) {
    send(rank, Tag::order, bytes);
    task_of_rank_[rank] = assignment.task;
  }
  running_[assignment.task] = {assignment.ranks[0], task.ranks, {}};
}

void Dispatcher::settle(int rank, const Report& report) {
  const int task = task_of_rank_.extract(rank).mapped();
  scheduler_.hand_back(rank);
  const auto running = running_.find(task);
  if (running == running_.end() || (running->second.leader != rank && report.ending != Ending::stranded)) return;
  running_.erase(running);
  if (report.checkpointed) checkpoints_.insert(folder_.checkpoint_path(plan_.tasks[task].id));

  switch (report.ending) {
    case Ending::done:
      end(task, Event::done, report);
      scheduler_.succeed(task);
      break;
    case Ending::failed:
      end(task, Event::failed, report);
      break;
    case Ending::died:
      guard_all_ = true;
      if (scheduler_.duty(task) == Duty::alone) {
        end(task, Event::crashed, report);
      } else {  // another task may have taken the memory
        scheduler_.try_alone(task);
      }
      break;
    case Ending::stranded:
      end(task, Event::failed, report);
      note("a cell failed on one of its ranks, and the others cannot leave it; stopping");
      begin_stop();
      break;
    case Ending::trouble:
      journal_.write(Entry{Event::released, plan_.tasks[task].id});
      throw std::runtime_error(report.detail);
    case Ending::stopped:
      journal_.write(Entry{Event::released, plan_.tasks[task].id});
      begin_stop();
      break;
  }
}

void Dispatcher::end(int task, Event event, const Report& report) {
  const Task& ended = plan_.tasks[task];
  journal_.write({event, ended.id, report.seconds, report.detail}, report.artefact);
  if (!checkpoints_.empty() && checkpoints_.erase(folder_.checkpoint_path(ended.id)) > 0) {
    unlink(folder_.checkpoint_path(ended.id).c_str());
  }
  progress_.count(ended.seconds, event != Event::done);
}

void Dispatcher::fail_overdue_teams() {
  if (cell_time_limit_ == 0) return;
  for (auto& [task, running] : running_) {
    if (plan_.tasks[task].ranks == 1 || running.watch.seconds() < cell_time_limit_ + grace_seconds) continue;
    end(task, Event::failed, {.detail = stop::time_limit_message, .seconds = running.watch.seconds()});
    running_.erase(int{task});
    note("a cell has passed its time limit, and its ranks do not leave it; stopping");
    begin_stop();
    return;
  }
}

void Dispatcher::begin_stop() {
  if (stopping_) return;
  stopping_.emplace();
  for (const auto& entry : task_of_rank_) send(entry.first, Tag::stop);
}

/// SIGKILL may follow a stop at once, and a task whose ranks are alive is not to blame for it. Those that do not
/// answer stay suspects, because a launcher also sends TERM when a rank has crashed.
void Dispatcher::release_the_living() {
  const auto message = receive(MPI_ANY_SOURCE, Tag::alive);
  if (!message || !task_of_rank_.contains(message->sender)) return;
  const auto running = running_.find(task_of_rank_[message->sender]);
  if (running != running_.end() && --running->second.unheard == 0)
    journal_.write(Entry{Event::released, plan_.tasks[running->first].id});
}

}  // namespace graphveil::sweep
