#include "graphveil/cli/main.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/build.hpp"
#include "cli/output.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/core/threads.hpp"
#include "graphveil/gnn/backend.hpp"
#include "graphveil/gnn/device.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/sweep/sweep.hpp"

namespace graphveil::cli {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> commands = sweep_commands();
  std::ranges::move(graph_commands(), std::back_inserter(commands));
  std::ranges::move(data_commands(), std::back_inserter(commands));
  std::ranges::move(ppda_commands(), std::back_inserter(commands));
  return commands;
}

std::string overview(const std::vector<Command>& commands, std::string_view group) {
  std::vector<std::vector<std::string>> lines;
  for (const Command& command : commands) {
    if (command.name.starts_with(group))
      lines.push_back({"  " + command.name + " " + command.operand, command.purpose});
  }
  return "usage: graphveil COMMAND [OPTION...]\n\n" + aligned(lines) +
         "\nEach command has --help. `graphveil --version` describes this build.\n\nExample:\n"
         "  graphveil sweep jobs/demo.toml -o out\n";
}

ExitStatus dispatch(const std::vector<std::string>& words) {
  const int cores = threads::available();
  gnn::use_one_thread();
  gnn::remember_local_rank();
  const std::vector<Command> commands = all_commands();
  const std::string first = words.empty() ? "" : words[0];
  const std::string both = words.size() > 1 ? first + " " + words[1] : first;
  if (first == sweep::guarded_command) {
    sweep::serve_guarded_tasks();
    return exit_done;
  }
  if (first == "--version") {
    print(build_description(), both == "--version --json" ? Arguments{{}, {}, {{"json", {}}}} : Arguments{});
    return exit_done;
  }

  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    if (command.name != first && command.name != both) continue;
    auto arguments = parse(command, {words.begin() + (command.name == first ? 1 : 2), words.end()});
    if (!arguments) return exit_done;
    require(command.parallel || parallel::launched_copies() == 1, "`{}` runs on one rank; start it without a launcher",
            command.name);
    if (!command.parallel) threads::use(cores);
    if (arguments->settings.find("device") != nullptr) gnn::settle_device(arguments->settings);
    return command.run(*arguments);
  }

  const bool group = std::ranges::any_of(names, [&](const std::string& name) { return name.starts_with(first + " "); });
  const std::string asked = group ? words.back() : first;
  if (asked == "--help" || asked == "-h" || asked == "help") {
    std::cout << overview(commands, group ? first : "");
    return exit_done;
  }
  if (!words.empty()) throw InputError(unknown_word("command", group ? both : first, names));
  std::cerr << overview(commands, "");
  return exit_bad_input;
}

}  // namespace

int main(int count, char** arguments) {
  signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk
  try {
    const ExitStatus status = dispatch({arguments + 1, arguments + count});
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    note(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    note("out of memory");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return exit_failed;
}

}  // namespace graphveil::cli
