#include "sweep/agenda.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "graphveil/core/error.hpp"

namespace graphveil::sweep {
namespace {

using Ids = std::unordered_set<Digest, Digest::Hash>;

/// No child process can run a task for several ranks, so it is judged by the runs that die while it runs alone.
constexpr int most_deaths = 3;

/// Adds the tasks of the cells that a selection picks.
void add_selected(const Plan& plan, const std::string& text, Ids& ids) {
  const Manifest& manifest = plan.manifest;
  std::vector<std::optional<Selection>> selections;
  Parameters known;
  for (const Schema& schema : manifest.schemas) {
    const Parameters parameters =
        Experiments::has(schema.experiment) ? Experiments::get(schema.experiment).parameters() : Parameters{};
    selections.push_back(parse_selection(text, parameters));
    known = known + parameters;
  }
  if (std::ranges::none_of(selections, &std::optional<Selection>::has_value)) refuse_selection(text, known);
  bool found = false;
  for (const Cell& cell : manifest.cells) {
    const auto& selection = selections[cell.schema];
    if (!selection || !matches(*selection, manifest.settings_of(cell))) continue;
    found = true;
    for (const Cell::Part& part : cell.parts) ids.insert(part.task);
  }
  require(found, "no cell has {}", text);
}

void add_dependents(const Manifest& manifest, Ids& ids) {
  for (const Cell& cell : manifest.cells) {
    for (const Cell::Part& part : cell.parts) {
      if (part.input != no_input && ids.contains(cell.parts[part.input].task)) ids.insert(part.task);
    }
  }
}

/// The tasks whose results the user wants dropped, with all that were computed from them.
Ids to_drop(const Plan& plan, const Ledger& ledger, const Options& options) {
  Ids ids;
  for (const std::string& text : options.redo) located("--redo", [&] { add_selected(plan, text, ids); });
  for (const Task& task : plan.tasks) {
    const Entry* entry = options.retry_failed ? ledger.find(task.id) : nullptr;
    if (entry != nullptr && entry->failed()) ids.insert(task.id);
  }
  if (!ids.empty()) add_dependents(plan.manifest, ids);
  return ids;
}

/// An input whose stored artefact is damaged has to be made again.
void restore_inputs(const Plan& plan, const Ledger& ledger, std::vector<Duty>& duties) {
  std::vector<bool> needed(plan.tasks.size());
  for (size_t i = plan.tasks.size(); i-- > 0;) {
    const Task& task = plan.tasks[i];
    if (needed[i] && duties[i] == Duty::none && !ledger.artefact(*ledger.find(task.id))) duties[i] = Duty::run;
    if (duties[i] != Duty::none && task.input != no_input) needed[task.input] = true;
  }
}

}  // namespace

int deaths_of(const Entry* entry, const std::string& checkpoint) {
  const bool unmoved =
      entry != nullptr && entry->event == Event::started && entry->detail == store::digest_of(checkpoint).hex();
  return unmoved ? entry->deaths : 0;
}

void add_earlier_cells(Plan& plan, const Manifest& earlier, const Ledger& ledger, const Options& options) {
  plan.manifest.keep_finished(earlier, ledger);
  const Ids dropped = to_drop(plan, ledger, options);
  for (Cell& cell : std::span(plan.manifest.cells).subspan(plan.job_cells)) {
    cell.owed |= std::ranges::any_of(cell.parts, [&](const Cell::Part& part) { return dropped.contains(part.task); });
  }
  plan_owed_cells(plan, options.data_folder);
}

Agenda make_agenda(const Plan& plan, const Ledger& ledger, const Folder& folder, const Options& options) {
  Agenda agenda;
  for (const int shard : shard_of_each(plan, options.shards)) agenda.own.push_back(shard == options.shard);
  Ids dropped = to_drop(plan, ledger, options);
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    if (!agenda.own[i]) dropped.erase(plan.tasks[i].id);
  }
  for (const Digest& id : dropped) agenda.entries.push_back({Event::released, id});

  agenda.duties.resize(plan.tasks.size(), Duty::none);
  std::vector<bool> lost(plan.tasks.size());
  std::set<std::string> builds;
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    const Task& task = plan.tasks[i];
    const Entry* entry = ledger.find(task.id);
    agenda.crashes_known |= entry != nullptr && entry->event == Event::crashed;
    if (dropped.contains(task.id)) entry = nullptr;
    lost[i] = (task.input != no_input && lost[task.input]) || (entry != nullptr && entry->failed());
    if (entry != nullptr && entry->event != Event::started) {
      builds.insert(ledger.run_of(*entry).build);
    } else if (!agenda.own[i] || lost[i]) {
      continue;
    } else if (entry == nullptr) {
      agenda.duties[i] = Duty::run;
    } else if (task.ranks == 1) {
      agenda.duties[i] = Duty::guarded;
    } else if (deaths_of(entry, folder.checkpoint(task.id)) < most_deaths) {
      agenda.duties[i] = Duty::alone;
    } else {
      lost[i] = true;
      agenda.entries.push_back(
          {Event::failed, task.id, 0, formatted("{} runs in a row died while it ran alone", most_deaths)});
    }
  }
  builds.erase(options.build);
  agenda.other_builds.assign(builds.begin(), builds.end());

  restore_inputs(plan, ledger, agenda.duties);
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    if (agenda.duties[i] == Duty::none) continue;
    ++agenda.tasks_due;
    agenda.core_seconds += plan.tasks[i].seconds;
  }
  return agenda;
}

}  // namespace graphveil::sweep
