#include "graphveil/sweep/plan.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <unordered_set>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::sweep {
namespace {

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan) {
    for (const DataSet& set : plan_.manifest.data) data_.emplace(set, data_.size());
    for (const Task& task : plan_.tasks) tasks_.emplace(task.id, tasks_.size());
  }

  void add(const Grid& grid, const fs::path& data_folder) {
    const Experiment& experiment = Experiments::get(grid.experiment);
    std::vector<Schema>& schemas = plan_.manifest.schemas;
    const auto schema =
        static_cast<int>(std::ranges::find(schemas, grid.experiment, &Schema::experiment) - schemas.begin());
    if (schema == std::ssize(schemas))
      schemas.push_back({grid.experiment, settings_for(grid.parameters), experiment.metrics()});

    grid.for_each_cell([&](Record settings) {
      stop::check();
      Cell cell = plan_cell(schema, std::move(settings), data_folder);
      if (cells_.insert(store::digest_of(encode(schema, cell.values))).second)
        plan_.manifest.cells.push_back(std::move(cell));
    });
  }

  Cell plan_cell(int schema, Record settings, const fs::path& data_folder) {
    const Recipe recipe = Experiments::get(plan_.manifest.schemas[schema].experiment).plan(settings, data_folder);
    Cell cell{schema, index_of(recipe.data), encode_values(settings), {}};
    for (const Step& step : recipe.steps) cell.parts.push_back({add_task(cell, step), step.input});
    return cell;
  }

 private:
  Plan& plan_;
  int index_of(const DataSet& data) {
    const auto [entry, fresh] = data_.try_emplace(data, data_.size());
    if (fresh) plan_.manifest.data.push_back(data);
    return entry->second;
  }

  Digest add_task(const Cell& cell, const Step& step) {
    const Digest input = step.input == no_input ? Digest{} : cell.parts.at(step.input).task;
    std::string settings = encode(step.settings);
    const Digest id = store::digest_of(
        encode(step.owner.empty() ? plan_.manifest.schemas[cell.schema].experiment : step.owner, step.stage,
               step.version, settings, step.ranks, plan_.manifest.data[cell.data].hash, input));
    if (tasks_.try_emplace(id, plan_.tasks.size()).second) {
      plan_.tasks.push_back({id, cell.schema, cell.data, step.stage, std::move(settings), step.seconds,
                             step.input == no_input ? no_input : tasks_.at(input), step.ranks});
    }
    return id;
  }

  std::map<DataSet, int> data_;
  std::unordered_set<Digest, Digest::Hash> cells_;
  std::unordered_map<Digest, int, Digest::Hash> tasks_;
};

}  // namespace

std::string Plan::fingerprint() const {
  Encoder encoder;
  for (const Task& task : tasks) encoder(task.id, task.seconds);
  return store::digest_of(encoder.bytes).hex();
}

Plan make_plan(const Job& job, const fs::path& data_folder) {
  Plan plan;
  Planner planner(plan);
  for (const Grid& grid : job.grids) located(grid.place, [&] { planner.add(grid, data_folder); });
  plan.job_cells = plan.manifest.cells.size();
  plan.job_tasks = plan.tasks.size();
  require(plan.job_cells > 0, "{}: every cell is excluded", job.grids[0].place);
  return plan;
}

void plan_owed_cells(Plan& plan, const fs::path& data_folder) {
  if (std::ranges::none_of(plan.manifest.cells, &Cell::owed)) return;
  Planner planner(plan);
  for (Cell& cell : plan.manifest.cells) {
    if (!cell.owed) continue;
    cell = located("the earlier cell " + plan.manifest.describe(cell),
                   [&] { return planner.plan_cell(cell.schema, plan.manifest.settings_of(cell), data_folder); });
    cell.owed = true;
  }
}

std::vector<int> shard_of_each(const Plan& plan, int shards) {
  const std::vector<Task>& tasks = plan.tasks;
  std::vector<int> shard(tasks.size());
  if (shards == 1) return shard;
  constexpr double least_seconds = 1e-3;
  std::vector<double> family_seconds(tasks.size());
  std::vector<size_t> roots;
  for (size_t i = plan.job_tasks; i-- > 0;) {
    family_seconds[i] += std::max(tasks[i].seconds, least_seconds);
    if (tasks[i].input == no_input) {
      roots.push_back(i);
    } else {
      family_seconds[tasks[i].input] += family_seconds[i];
    }
  }
  std::ranges::stable_sort(roots, std::greater(), [&](size_t root) { return family_seconds[root]; });

  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int i = 0; i < shards; ++i) loads.emplace(0, i);
  for (const size_t root : roots) {
    const auto [seconds, lightest] = loads.top();
    loads.pop();
    loads.emplace(seconds + family_seconds[root], lightest);
    shard[root] = lightest;
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    // Shards that start at different times see different owed cells, so those must not sway the split.
    if (i >= plan.job_tasks) shard[i] = static_cast<int>(tasks[i].id.low % shards);
    if (tasks[i].input != no_input) shard[i] = shard[tasks[i].input];
  }
  return shard;
}

}  // namespace graphveil::sweep
