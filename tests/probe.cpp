// The experiment `probe`, for tests and benchmarks of the sweep itself.
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "graphveil/core/stop.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/parallel/team.hpp"
#include "graphveil/sweep/experiment.hpp"

namespace graphveil {
namespace {

Parameters parameters() {
  return {{"index", 0, "tells cells apart"},
          {"group", 0, "above 0, the cells of a group share a first step"},
          choice("action", "work",
                 {"work", "save", "throw", "crash", "crash-once", "hang", "strand", "bad-metric", "bad-input"},
                 "what the team's last rank does; bad-input makes the group's step throw"),
          {"seconds", 0.0, "to compute for"},
          {"ranks", 1, "of the team", 1}};
}

/// PROBE_LOG gets a line as each task begins and ends. Where the file PROBE_CURED exists, all actions are `work`.
void log(const std::string& event, int64_t index) {
  if (const char* path = std::getenv("PROBE_LOG")) {
    const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    std::ofstream(path, std::ios::app) << formatted("{} {} {} {} {:.6f}\n", event, index,
                                                    parallel::rank_in(MPI_COMM_WORLD), getpid(), now);
  }
}

void misbehave(const std::string& action, const std::string& stage) {
  const char* cured = std::getenv("PROBE_CURED");
  if (cured != nullptr && std::filesystem::exists(cured)) return;
  if (action == (stage == "prepare" ? "bad-input" : "throw")) throw std::runtime_error("=thrown, \"to order\"");
  if (stage == "prepare") return;
  if (action == "strand") throw std::runtime_error("left the others");
  if (action == "crash-once" && cured != nullptr) std::ofstream(cured).put('\n');
  if (action.starts_with("crash")) raise(SIGKILL);
  while (action == "hang") pause();
}

sweep::Recipe plan(Record& cell, const std::filesystem::path& /*data_folder*/) {
  sweep::Recipe recipe{{"none", "0"}, {}};
  const bool grouped = cell.integer("group") > 0;
  const std::string action = cell.text("action") == "bad-input" ? "bad-input" : "work";
  if (grouped) recipe.steps.push_back({"prepare", 1, {{"group", cell.at("group")}, {"action", action}}});
  recipe.steps.push_back({"probe", 1, cell, cell.real("seconds"), grouped ? 0 : sweep::no_input, cell.count("ranks")});
  return recipe;
}

sweep::Outcome run(const sweep::Context& context) {
  const Record& settings = context.settings;
  const std::string& action = settings.text("action");
  if (context.stage == "prepare") {
    log("prepare", settings.integer("group"));
    misbehave(action, context.stage);
    return {{}, std::string(100 * settings.integer("group"), 'x')};
  }
  if (!context.checkpoint.restored.empty()) log("restored", std::ssize(context.checkpoint.restored));
  if (action == "save") context.checkpoint.save(context.checkpoint.restored + "x");
  if (context.team.rank() == 0) log("begin", settings.integer("index"));
  if (context.team.rank() == context.team.size() - 1) misbehave(action, context.stage);
  if (action == "strand") MPI_Barrier(context.team.communicator());  // as inside a library, past the team's checks
  if (action == "bad-metric") return {{{"value", 0.5}}};
  for (const Stopwatch watch; watch.seconds() < settings.real("seconds");) stop::check();
  std::array members = {1.0};
  context.team.sum(members);
  if (context.team.rank() == 0) log("end", settings.integer("index"));
  return {{{"value", 3 * settings.integer("index") + std::ssize(context.input)}, {"members", members[0]}}};
}

const bool registered =
    sweep::Experiments::add("probe", {parameters, [] { return Record{{"value", 0}, {"members", 0.0}}; }, plan, run});

}  // namespace
}  // namespace graphveil
