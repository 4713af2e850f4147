#include "cli/command.hpp"

#include <boost/program_options.hpp>
#include <iostream>

namespace graphveil::cli {
namespace {

namespace po = boost::program_options;

std::string dashed(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

po::options_description describe(const Command& command) {
  constexpr unsigned line_length = 110;
  po::options_description described("Options", line_length);
  for (const Option& option : command.options) {
    const po::value_semantic* value = nullptr;
    if (option.takes == Option::Takes::nothing) value = new po::untyped_value(true);
    if (option.takes == Option::Takes::value) value = po::value<std::string>()->value_name(option.placeholder);
    if (option.takes == Option::Takes::values)
      value = po::value<std::vector<std::string>>()->value_name(option.placeholder);
    described.add_options()(option.names.c_str(), value, option.help.c_str());
  }
  for (const Parameter& parameter : command.parameters) {
    const std::string fallback = to_text(parameter.fallback);
    const std::string help =
        parameter.help + (parameter.choices.empty() ? "" : " (" + join(parameter.choices, ", ") + ")");
    described.add_options()(dashed(parameter.name).c_str(),
                            po::value<std::string>()->value_name(fallback.empty() ? "TEXT" : "(=" + fallback + ")"),
                            help.c_str());
  }
  described.add_options()("json", "print one JSON object")("help,h", "print this help");
  return described;
}

std::vector<po::option> take_apart(const po::options_description& described,
                                   const std::vector<std::string>& words) try {
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  return po::command_line_parser(words).options(described).style(style).run().options;
} catch (const po::unknown_option& error) {
  std::vector<std::string> names;
  for (const auto& option : described.options()) names.push_back("--" + option->long_name());
  const std::string word = error.get_option_name();
  throw InputError(unknown_word("option", word.substr(0, word.find('=')), names));
} catch (const po::error& error) {
  throw InputError(error.what());
}

}  // namespace

std::string Arguments::required(const std::string& option) const {
  require(!text(option).empty(), "--{} is missing; see --help", option);
  return text(option);
}

const Option& data_option() {
  static const Option option{"data", Option::Takes::value, "DIR",
                             "where to look for data sets by name, before GRAPHVEIL_DATA"};
  return option;
}

std::optional<Arguments> parse(const Command& command, const std::vector<std::string>& words) {
  const po::options_description described = describe(command);
  Arguments arguments;
  std::vector<std::string> operands;
  for (const po::option& option : take_apart(described, words)) {
    auto& values = option.string_key.empty() ? operands : arguments.options[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  const std::string usage = formatted("graphveil {} [OPTION...]", trim(command.name + " " + command.operand));
  if (arguments.has("help")) {
    std::cout << "usage: " << usage << "\n\n"
              << command.purpose << ".\n\n"
              << described << "\nExample:\n  " << command.example << '\n';
    return std::nullopt;
  }
  const size_t due = command.operand.empty() ? 0 : split(command.operand, ' ').size();
  require(operands.size() == due || (operands.size() > due && command.operand.ends_with("...")),
          "{} operand(s) due, not {}; usage: {}", due, operands.size(), usage);
  arguments.operands = std::move(operands);

  Record given;
  for (const auto& [name, values] : arguments.options) {
    const bool repeats = std::ranges::any_of(command.options, [&](const Option& option) {
      return option.names == name && option.takes == Option::Takes::values;
    });
    require(repeats || values.size() <= 1, "--{} is given twice", name);
    if (find_parameter(command.parameters, name) != nullptr) given.set(name, values.at(0));
  }
  arguments.settings = settings_for(command.parameters, given);
  return arguments;
}

}  // namespace graphveil::cli
