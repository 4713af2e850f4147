#include "graphveil/core/parameter.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/core/error.hpp"

namespace graphveil {

Value Parameter::accept(const Value& value) const {
  std::string text = to_text(value);
  if (std::holds_alternative<std::string>(fallback)) {
    if (choices.empty()) return text;
    const auto match = std::ranges::find(choices, lower(trim(text)), lower);
    if (match == choices.end()) throw InputError(unknown_word(name, text, choices));
    return *match;
  }
  const std::optional<double> number = to_number(trim(text));
  if (!number) refuse("{} must be a number, not {}", name, excerpt(text));
  require(*number >= least && *number <= most, "{} must be from {} to {}, not {}", name, least, most, text);
  if (std::holds_alternative<double>(fallback)) return *number + 0.0;  // -0 and 0 are one value
  require(*number == std::floor(*number), "{} must be a whole number, not {}", name, text);
  return static_cast<int64_t>(*number);
}

Parameter choice(std::string name, std::string fallback, std::vector<std::string> choices, std::string help) {
  return {
      .name = std::move(name), .fallback = std::move(fallback), .help = std::move(help), .choices = std::move(choices)};
}

const Parameter& seed_parameter() {
  static const Parameter seed{"seed", 0, "seed of every random choice", 0, 1e15};
  return seed;
}

Parameters operator+(Parameters first, const Parameters& second) {
  for (const Parameter& parameter : second) {
    if (find_parameter(first, parameter.name) == nullptr) first.push_back(parameter);
  }
  return first;
}

const Parameter* find_parameter(std::span<const Parameter> parameters, std::string_view name) {
  std::string key = lower(trim(name));
  std::ranges::replace(key, '-', '_');
  const auto match = std::ranges::find(parameters, key, &Parameter::name);
  return match == parameters.end() ? nullptr : &*match;
}

std::vector<std::string> names_of(std::span<const Parameter> parameters) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

Record settings_for(std::span<const Parameter> parameters, const Record& given) {
  Record settings;
  for (const Parameter& parameter : parameters) settings.set(parameter.name, parameter.fallback);
  for (const auto& [name, value] : given) {
    const Parameter* parameter = find_parameter(parameters, name);
    if (parameter == nullptr) throw InputError(unknown_word("key", name, names_of(parameters)));
    settings.set(parameter->name, parameter->accept(value));
  }
  return settings;
}

Record select(const Record& settings, std::span<const Parameter> parameters) {
  Record part;
  for (const Parameter& parameter : parameters) part.set(parameter.name, settings.at(parameter.name));
  return part;
}

}  // namespace graphveil
