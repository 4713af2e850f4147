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

void add_earlier_cells(Plan& plan, const Folder& folder, const Ledger& ledger) {
  if (const auto earlier = folder.find_manifest()) plan.manifest.keep_finished(*earlier, ledger);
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
    require(options_.prepare_only || ranks_needed(plan) <= parallel::size_of(MPI_COMM_WORLD),
            "a cell asks for {} ranks, and the sweep has {}", ranks_needed(plan), parallel::size_of(MPI_COMM_WORLD));
    plan.manifest.attributes = options_.attributes;
    plan.manifest.attributes.set_all({{"job", job.text}, {"overrides", join(options_.overrides, " ")}});
    folder_.create();

    Summary summary;
    const std::string error = hold_folder_and_dispatch(job, plan, summary);
    try {
      summary.tables = folder_.publish();
    } catch (const std::system_error&) {
      if (error.empty()) throw;
    }
    if (!error.empty()) throw std::runtime_error(error);
    summary.status = folder_.status();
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

    Ledger ledger(folder_.state());
    add_earlier_cells(plan, folder_, ledger);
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

ExitStatus lead_and_dismiss(const Options& options, const std::function<void(const Summary&)>& conclude) {
  Leader leader(options);
  ExitStatus status = exit_failed;
  try {
    const Summary summary = leader.lead();
    conclude(summary);
    status = summary.exit_status;
  } catch (const Stopped&) {
    note("stopped before any work");
    status = exit_resumable;
  } catch (const InputError& error) {
    note(error.what());
    status = exit_bad_input;
  } catch (const std::exception& error) {
    note(formatted("{}. Finished cells are kept, and the same command resumes", error.what()));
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
  const Agenda agenda = make_agenda(plan, ledger, folder, options);
  ledger.begin_run({});
  for (const Entry& entry : agenda.entries) ledger.enter(entry);
  return {.cells = std::ssize(plan.manifest.cells),
          .cells_done = std::ranges::count_if(plan.manifest.cells,
                                              [&](const Cell& cell) { return standing_of(cell, ledger).finished; }),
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
