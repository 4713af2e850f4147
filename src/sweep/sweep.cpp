#include "graphveil/sweep/sweep.hpp"

#include <algorithm>
#include <cstdio>
#include <future>

#include "graphveil/parallel/session.hpp"
#include "graphveil/store/lease.hpp"
#include "sweep/dispatcher.hpp"
#include "sweep/ticker.hpp"
#include "sweep/worker.hpp"

namespace graphveil::sweep {
namespace {

constexpr double sync_seconds = 0.5;
constexpr double publish_seconds = 30;

int ranks_needed(const Plan& plan) { return std::ranges::max(plan.tasks, {}, &Task::ranks).ranks; }

int64_t count_finished(std::span<const Cell> cells, const Ledger& ledger) {
  return std::ranges::count_if(cells, [&](const Cell& cell) { return standing_of(cell, ledger).finished; });
}

void announce(const Plan& plan, const Agenda& agenda, const Options& options) {
  const auto tasks = std::ranges::count(agenda.own, true);
  note(formatted("{} cells; {} of {}{} tasks to run on {} rank(s)", plan.job_cells, agenda.tasks_due,
                 options.shards > 1 ? "this shard's " : "", tasks, parallel::size_of(MPI_COMM_WORLD)));
  if (const size_t kept = plan.manifest.cells.size() - plan.job_cells; kept > 0) {
    note(formatted("{} finished cells of earlier jobs in this folder stay in the results", kept));
  }
  if (!agenda.other_builds.empty()) {
    note(
        formatted("this is build {}, and the results kept are from build {}. If you have changed a method since, "
                  "--redo method=NAME computes its cells again",
                  options.build, join(agenda.other_builds, ", ")));
  }
}

/// Counts this run's tasks, and tells how it ended.
void judge(const Plan& plan, const Agenda& agenda, const Ledger& ledger, Summary& summary) {
  std::vector<bool> lost(plan.tasks.size());
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    const Task& task = plan.tasks[i];
    const Entry* entry = ledger.find(task.id);
    const bool ended = entry != nullptr && entry->event != Event::started;
    lost[i] = (task.input != no_input && lost[task.input]) || (ended && entry->failed());
    if (!agenda.own[i]) continue;
    summary.tasks_run += ended && agenda.duties[i] != Duty::none ? 1 : 0;
    summary.exit_status = std::max(summary.exit_status, lost[i] ? exit_failed : ended ? exit_done : exit_resumable);
  }
}

/// Rank 0's part, but for its share of the tasks.
class Leader {
 public:
  explicit Leader(const Options& options) : options_(options), folder_(options.folder) {}

  Summary lead() {
    const Stopwatch watch;
    const Ticker clock([&] {
      if (options_.time_limit > 0 && watch.seconds() >= options_.time_limit) stop::request();
      return 0.05;
    });
    const Job job = read_job(options_.job, options_.overrides);
    Plan plan = make_plan(job, options_.data_folder);

    plan.manifest.attributes = options_.attributes;
    plan.manifest.attributes.set_all({{"job", job.text}, {"overrides", join(options_.overrides, " ")}});
    folder_.create();

    Summary summary;
    const std::string error = hold_folder_and_dispatch(job, plan, summary);
    try {
      std::tie(summary.tables, summary.status) = folder_.publish();
    } catch (const std::system_error&) {
      if (error.empty()) throw;
    }
    if (!error.empty()) throw std::runtime_error(error);
    return summary;
  }

  bool ranks_stuck = false;

 private:
  /// Returns what went wrong, if anything.
  std::string hold_folder_and_dispatch(const Job& job, Plan& plan, Summary& summary) {
    const std::string run = store::unique_name();
    const store::Lease lease = located(options_.folder.string(), [&] {
      return store::Lease(folder_.state(), run, {options_.shard, options_.shards, plan.fingerprint()});
    });
    const Ticker renewer([&] {
      lease.renew();
      return store::Lease::renewal_seconds;
    });

    const int64_t published = folder_.published_rows();  // first, since other shards may be adding to both
    Ledger ledger(folder_.state());
    {
      const Manifest earlier = folder_.find_manifest().value_or(Manifest{});
      if (published > count_finished(earlier.cells, ledger)) {
        note(formatted("the state folder lacks some rows of results.h5, so that file is kept as {}",
                       folder_.back_up().string()));
      }
      add_earlier_cells(plan, earlier, ledger, options_);
    }
    require(options_.prepare_only || ranks_needed(plan) <= parallel::size_of(MPI_COMM_WORLD),
            "a cell asks for {} ranks, and the sweep has {}", ranks_needed(plan), parallel::size_of(MPI_COMM_WORLD));
    const Agenda agenda = make_agenda(plan, ledger, folder_, options_);
    announce(plan, agenda, options_);
    folder_.save(plan.manifest);
    std::string error;
    if (agenda.tasks_due > 0 || !agenda.entries.empty()) {
      Journal journal(folder_.state(), run, options_.build, ledger);
      for (const Entry& entry : folder_.checkpoints().empty() ? std::vector<Entry>() : agenda.entries) {
        fs::remove(folder_.checkpoint_path(entry.task));
      }
      journal.write(agenda.entries);
      journal.sync();
      if (!options_.prepare_only) {
        error = dispatch(Dispatcher(plan, agenda, options_, job.cell_time_limit, ledger, journal), journal, renewer);
      }
    }
    if (!options_.prepare_only) judge(plan, agenda, ledger, summary);
    return error;
  }

  std::string dispatch(Dispatcher&& dispatcher, Journal& journal, const Ticker& renewer) {
    const Ticker syncer([&] {
      journal.sync();
      return sync_seconds;
    });
    const Ticker publisher([this, published = uint64_t{0}]() mutable {
      const Stopwatch watch;
      if (const uint64_t bytes = journal_bytes(folder_.state()); std::exchange(published, bytes) != bytes)
        folder_.publish();
      return std::max(publish_seconds * options_.shards, 50 * watch.seconds());
    });
    const auto trouble = [&] { return renewer.error() + syncer.error() + publisher.error(); };
    dispatcher.run(trouble);
    ranks_stuck = dispatcher.ranks_stuck();
    if (!dispatcher.error().empty()) return dispatcher.error();
    journal.sync();
    return trouble();
  }

  const Options& options_;
  Folder folder_;
};

std::string how_to_resume(const Options& options) {
  return options.redo.empty() && !options.retry_failed ? "the same command resumes"
                                                       : "the command resumes without --redo and --retry-failed";
}

ExitStatus lead_and_dismiss(const Options& options, const std::function<void(const Summary&)>& conclude) {
  Leader leader(options);
  ExitStatus status = exit_failed;
  try {
    const Summary summary = leader.lead();
    conclude(summary);
    status = summary.exit_status;
    if (status == exit_resumable) note("stopped early; " + how_to_resume(options));
  } catch (const Stopped&) {
    note("stopped before any work");
    status = exit_resumable;
  } catch (const InputError& error) {
    note(error.what());
    status = exit_bad_input;
  } catch (const std::exception& error) {
    note(formatted("{}. Finished cells are kept, and {}", error.what(), how_to_resume(options)));
  }
  std::fflush(nullptr);
  if (leader.ranks_stuck) MPI_Abort(MPI_COMM_WORLD, status);
  for (int rank = 0; rank < parallel::size_of(MPI_COMM_WORLD); ++rank) send(rank, Tag::order);
  return status;
}

}  // namespace

Forecast forecast(const Options& options) {
  Plan plan = make_plan(read_job(options.job, options.overrides), options.data_folder);
  const Folder folder(options.folder);
  Ledger ledger(options.folder.empty() ? fs::path() : folder.state());
  if (!options.folder.empty()) add_earlier_cells(plan, folder.find_manifest().value_or(Manifest{}), ledger, options);
  const Agenda agenda = make_agenda(plan, ledger, folder, options);
  ledger.begin_run({});
  for (const Entry& entry : agenda.entries) ledger.enter(entry);
  return {.cells = static_cast<int64_t>(plan.job_cells),
          .cells_done = count_finished(std::span(plan.manifest.cells).first(plan.job_cells), ledger),
          .tasks = std::ranges::count(agenda.own, true),
          .tasks_due = agenda.tasks_due,
          .core_hours = agenda.core_seconds / 3600,
          .ranks_needed = ranks_needed(plan),
          .other_builds = agenda.other_builds};
}

ExitStatus run(const Options& options, const std::function<void(const Summary&)>& conclude) {
  std::future<ExitStatus> status;
  if (parallel::rank_in(MPI_COMM_WORLD) == 0)
    status = std::async(std::launch::async, lead_and_dismiss, options, conclude);
  work();
  return status.valid() ? status.get() : exit_done;
}

}  // namespace graphveil::sweep
