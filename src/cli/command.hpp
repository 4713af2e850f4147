#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "graphveil/core/error.hpp"
#include "graphveil/core/parameter.hpp"

namespace graphveil::cli {

/// An option that is no parameter of the computation.
struct Option {
  enum class Takes : uint8_t { nothing, value, values };

  std::string names;  ///< "output,o"
  Takes takes = Takes::nothing;
  std::string placeholder;
  std::string help;
};

struct Arguments {
  std::vector<std::string> operands;
  Record settings;
  std::map<std::string, std::vector<std::string>> options;

  [[nodiscard]] const std::string& operand() const { return operands.at(0); }

  [[nodiscard]] bool has(const std::string& option) const { return options.contains(option); }
  [[nodiscard]] std::vector<std::string> all(const std::string& option) const {
    return has(option) ? options.at(option) : std::vector<std::string>();
  }
  [[nodiscard]] std::string text(const std::string& option) const {
    return has(option) ? options.at(option).at(0) : "";
  }
  /// Refuses if it is missing.
  [[nodiscard]] std::string required(const std::string& option) const;
};

struct Command {
  std::string name;     ///< One word or two.
  std::string operand;  ///< A word for each; "..." after the last lets it repeat.
  std::string purpose;
  std::string example;
  std::vector<Option> options;
  Parameters parameters;
  bool parallel = false;  ///< Whether several ranks can share it.
  ExitStatus (*run)(const Arguments&) = nullptr;
};

const Option& data_option();

/// `words` follow the command's name. Nothing if they ask for help, which is then printed.
std::optional<Arguments> parse(const Command& command, const std::vector<std::string>& words);

std::vector<Command> sweep_commands();
std::vector<Command> graph_commands();
std::vector<Command> data_commands();
std::vector<Command> ppda_commands();

}  // namespace graphveil::cli
