#include <algorithm>
#include <iostream>

#include "cli/build.hpp"
#include "cli/bundled.hpp"
#include "cli/output.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/experiments/cloak.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/sweep/job.hpp"
#include "graphveil/sweep/sweep.hpp"

namespace graphveil::cli {
namespace {

using Takes = Option::Takes;

sweep::Options sweep_options(const Arguments& arguments) {
  sweep::Options options;
  options.job = find_job(arguments.operand());
  options.folder = arguments.has("dry-run") ? arguments.text("output") : arguments.required("output");
  options.data_folder = arguments.text("data");
  options.overrides = arguments.all("set");
  if (arguments.has("seed")) options.overrides.push_back("seed=" + arguments.text("seed"));
  options.redo = arguments.all("redo");
  options.retry_failed = arguments.has("retry-failed");
  options.prepare_only = arguments.has("prepare");
  if (arguments.has("time-limit")) options.time_limit = parse_duration(arguments.text("time-limit"));
  if (arguments.has("shard")) {
    const std::string shard = arguments.text("shard");
    const auto parts = split(shard, '/');
    require(parts.size() == 2, "--shard takes I/N, not {}", excerpt(shard));
    const auto number = [](const Parameter& parameter, std::string_view text) {
      return static_cast<int>(std::get<int64_t>(parameter.accept(std::string(text))));
    };
    options.shards = number({"the N of --shard", 0, "", 1, 1e5}, parts[1]);
    options.shard = number({"the I of --shard", 0, "", 0, 1.0 * options.shards}, parts[0]) % options.shards;
  }
  options.attributes = build_description();
  options.build = options.attributes.text("build");
  return options;
}

Json to_json(const sweep::Status& status) {
  Json failures = Json::array();
  for (const auto& failure : status.failures) {
    failures.push_back({{"message", failure.message}, {"cells", failure.cells}, {"example", failure.example}});
  }
  return {{"cells", status.cells},         {"done", status.done},           {"running", status.running},
          {"failed", status.failed},       {"remaining", status.remaining}, {"failures", failures},
          {"live_runs", status.live_runs}, {"builds", status.builds},       {"progress", status.progress}};
}

void print_text(const sweep::Status& status) {
  constexpr size_t most_reasons = 20;
  std::cout << formatted("{} cells: {} done, {} running, {} failed, {} remaining\n", status.cells, status.done,
                         status.running, status.failed, status.remaining);
  for (const auto& failure : std::span(status.failures).first(std::min(status.failures.size(), most_reasons))) {
    std::cout << formatted("  {} failed: {}\n    such as: {}\n", failure.cells, failure.message, failure.example);
  }
  if (status.failures.size() > most_reasons) std::cout << "  and more; `graphveil export` has every message\n";
  if (status.builds.size() > 1)
    std::cout << "The results are from several builds: " << join(status.builds, ", ") << '\n';
}

void print_forecast(const sweep::Forecast& forecast, const Arguments& arguments) {
  if (!forecast.other_builds.empty())
    note("the results kept are from another build: " + join(forecast.other_builds, ", "));
  print({{"cells", forecast.cells},
         {"cells_done", forecast.cells_done},
         {"tasks", forecast.tasks},
         {"tasks_done", forecast.tasks - forecast.tasks_due},
         {"tasks_to_run", forecast.tasks_due},
         {"core_hours", forecast.core_hours},
         {"ranks_needed", forecast.ranks_needed}},
        arguments);
}

void print_summary(const sweep::Summary& summary, const Arguments& arguments) {
  if (arguments.has("json")) {
    Json object = to_json(summary.status);
    object["tasks_run"] = summary.tasks_run;
    print(object);
  } else {
    for (const store::Table& table : summary.tables) {
      if (table.rows() == 0 || !sweep::Experiments::has(table.name)) continue;
      if (const auto& summarise = sweep::Experiments::get(table.name).summary) std::cout << summarise(table) << '\n';
    }
    print_text(summary.status);
    std::cout << "The results are in " << sweep::Folder(arguments.text("output")).results().string() << '\n';
  }
  std::cout.flush();
}

ExitStatus list_jobs(const Arguments& arguments) {
  Record jobs = {{"folder", bundled_jobs().string()}};
  for (const std::filesystem::path& file : store::files_in(bundled_jobs(), ".toml")) {
    const std::string text = store::read_file(file);
    jobs.set(file.stem().string(), std::string(text.starts_with('#') ? trim(split(text, '\n')[0].substr(1)) : ""));
  }
  print(jobs, arguments);
  return exit_done;
}

ExitStatus run_sweep(const Arguments& arguments) {
  if (arguments.has("print-job")) {
    std::cout << sweep::read_job(find_job(arguments.operand())).text;
    return exit_done;
  }
  if (!arguments.has("dry-run")) stop::on_signals();
  const sweep::Options options = sweep_options(arguments);
  if (arguments.has("dry-run") && parallel::launched_copies() == 1) {
    print_forecast(sweep::forecast(options), arguments);
    return exit_done;
  }
  const parallel::Session session;
  if (!arguments.has("dry-run"))
    return sweep::run(options, [&](const sweep::Summary& summary) { print_summary(summary, arguments); });
  if (parallel::rank_in(MPI_COMM_WORLD) == 0) print_forecast(sweep::forecast(options), arguments);
  return exit_done;
}

ExitStatus show_status(const Arguments& arguments) {
  const sweep::Status status = sweep::Folder(arguments.operand()).status();
  if (arguments.has("json")) {
    print(to_json(status));
    return exit_done;
  }
  print_text(status);
  if (status.live_runs == 0 && status.remaining > 0)
    std::cout << "No run is working on it; the sweep's command resumes it.\n";
  return exit_done;
}

Json to_json(std::span<const store::Table> tables) {
  Json object = Json::object();
  for (const store::Table& table : tables) {
    Json& rows = object[table.name] = Json::array();
    for (size_t row = 0; row < table.rows(); ++row) {
      Json& fields = rows.emplace_back();
      for (const store::Column& column : table.columns) fields[column.name] = cli::to_json(column.at(row));
    }
  }
  return object;
}

ExitStatus export_results(const Arguments& arguments) {
  const sweep::Folder folder(arguments.operand());
  if (arguments.has("cloak")) {
    const std::string output = arguments.required("output");
    const std::string cell = experiments::export_cloak(folder, arguments.text("cloak"), arguments.text("data"), output);
    print({{"cell", cell}, {"released", output + "/released"}, {"test", output + "/test"}}, arguments);
    return exit_done;
  }
  require(!arguments.has("output"), "--output is for --cloak; tables go to standard output");
  std::vector<store::Table> tables =
      arguments.has("planned") ? sweep::planned_tables(folder.manifest()) : folder.tables();
  if (arguments.has("table")) {
    Parameter known = choice("table", "", {}, "");
    for (const store::Table& table : tables) known.choices.push_back(table.name);
    const std::string wanted = to_text(known.accept(arguments.text("table")));
    std::erase_if(tables, [&](const store::Table& table) { return table.name != wanted; });
  }
  if (arguments.has("json")) {
    print(to_json(tables));
  } else {
    store::write_csv(tables, std::cout);
  }
  return exit_done;
}

}  // namespace

std::vector<Command> sweep_commands() {
  return {
      {.name = "sweep",
       .operand = "JOB.toml",
       .purpose = "Run or resume a job's cells, alone or under mpirun",
       .example = "mpirun -n 4 graphveil sweep jobs/demo.toml -o out --set seed=0..9",
       .options = {{"output,o", Takes::value, "DIR", "the sweep's folder"},
                   data_option(),
                   {"dry-run", Takes::nothing, "", "check the job and its data, and print what is left to do"},
                   {"print-job", Takes::nothing, "", "print the job file with all that it includes, and run nothing"},
                   {"set", Takes::values, "KEY=VALUES",
                    "replace a key's values in every grid, as in model=gcn,gat or seed=0..9"},
                   {"seed", Takes::value, "VALUES", "short for --set seed=VALUES"},
                   {"redo", Takes::values, "KEY=VALUES", "compute these cells again, and what depends on them"},
                   {"retry-failed", Takes::nothing, "", "run failed cells again"},
                   {"prepare", Takes::nothing, "",
                    "apply --redo and --retry-failed, and leave the work to a later run"},
                   {"shard", Takes::value, "I/N", "run one of N parts of the job; I counts from 0 or from 1"},
                   {"time-limit", Takes::value, "TIME", "stop, resumable, after 90s, 15m, 2h or 1:30:00"}},
       .parameters = {},
       .parallel = true,
       .run = run_sweep},
      {.name = "jobs",
       .operand = "",
       .purpose = "List the bundled jobs, which sweep takes by name",
       .example = "graphveil jobs",
       .options = {},
       .parameters = {},
       .run = list_jobs},
      {.name = "status",
       .operand = "DIR",
       .purpose = "Count a sweep's done, running, failed and remaining cells",
       .example = "graphveil status out",
       .options = {},
       .parameters = {},
       .run = show_status},
      {.name = "export",
       .operand = "DIR",
       .purpose = "Print a sweep's finished rows as CSV, or write out one of its cloaks",
       .example = "graphveil export out --table cloak > cloak.csv",
       .options = {{"table", Takes::value, "NAME", "one experiment's table, and not all under one header"},
                   {"planned", Takes::nothing, "", "the settings of every cell, finished or not"},
                   {"cloak", Takes::value, "KEY=VALUE,...", "write the graphs of the cloak that these keys pick"},
                   {"output,o", Takes::value, "DIR", "a new folder for --cloak"},
                   data_option()},
       .parameters = {},
       .run = export_results}};
}

}  // namespace graphveil::cli
