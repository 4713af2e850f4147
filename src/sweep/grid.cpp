#include <algorithm>
#include <cmath>

#include "graphveil/core/error.hpp"
#include "graphveil/sweep/job.hpp"

namespace graphveil::sweep {
namespace {

/// The text of each key's values.
std::vector<std::pair<std::string_view, std::vector<std::string_view>>> take_apart(std::string_view text) {
  std::vector<std::pair<std::string_view, std::vector<std::string_view>>> keys;
  for (std::string_view part : split(text, ',')) {
    if (const size_t equals = part.find('='); equals != std::string_view::npos) {
      keys.push_back({part.substr(0, equals), {}});
      part.remove_prefix(equals + 1);
    }
    require(!keys.empty(), "{} is not of the form KEY=VALUE", excerpt(text));
    keys.back().second.push_back(trim(part));
  }
  return keys;
}

std::vector<Value> expand(std::string_view word, const Parameter& parameter) {
  const size_t dots = word.find("..");
  if (dots == std::string_view::npos || !std::holds_alternative<int64_t>(parameter.fallback))
    return {std::string(word)};
  const auto end = [&](std::string_view part) {
    return static_cast<double>(std::get<int64_t>(parameter.accept(std::string(part))));
  };
  return value_range(end(word.substr(0, dots)), end(word.substr(dots + 2)), 1);
}

}  // namespace

bool matches(const Selection& selection, const Record& cell) {
  return std::ranges::all_of(
      selection, [&](const Choices& choices) { return std::ranges::count(choices.values, cell.at(choices.name)) > 0; });
}

std::optional<Selection> parse_selection(std::string_view text, std::span<const Parameter> parameters) {
  Selection selection;
  for (const auto& [key, words] : take_apart(text)) {
    const Parameter* parameter = find_parameter(parameters, key);
    if (parameter == nullptr) return std::nullopt;
    Choices& choices = selection.emplace_back(parameter->name);
    for (const std::string_view word : words) {
      for (const Value& value : expand(word, *parameter)) choices.values.push_back(parameter->accept(value));
    }
  }
  return selection;
}

void refuse_selection(std::string_view text, std::span<const Parameter> known) {
  for (const auto& [key, words] : take_apart(text)) {
    if (find_parameter(known, key) == nullptr) throw InputError(unknown_word("key", key, names_of(known)));
  }
  refuse("no experiment has all the keys of {}", excerpt(text));
}

std::vector<Value> value_range(double from, double to, double step) {
  require(step > 0 && from <= to, "a range needs from <= to and a step above 0");
  const double steps = std::floor((to - from) / step + 1e-9);
  require(steps < most_cells, "a range has more values than the limit of {} cells", most_cells);
  std::vector<Value> values;
  for (int i = 0; i <= steps; ++i) {
    // Rounded, so that 0.1 + 2 * 0.1 is the 0.3 that a list would give.
    values.emplace_back(to_number(formatted("{:.15g}", from + i * step)).value_or(from));
  }
  return values;
}

void Grid::set(Choices choices) {
  for (std::vector<Choices>& axis : axes) {
    if (const auto known = std::ranges::find(axis, choices.name, &Choices::name); known != axis.end()) {
      *known = std::move(choices);
      return;
    }
  }
  axes.push_back({std::move(choices)});
}

double Grid::size() const {
  double cells = 1;
  for (const auto& axis : axes) cells *= static_cast<double>(axis[0].values.size());
  return cells;
}

void Grid::for_each_cell(const std::function<void(Record)>& visit) const {
  Record cell = settings_for(parameters);
  const std::function<void(size_t)> descend = [&](size_t depth) {
    if (depth == axes.size()) {
      if (std::ranges::none_of(exclusions, [&](const Selection& excluded) { return matches(excluded, cell); }))
        visit(cell);
      return;
    }
    for (size_t i = 0; i < axes[depth][0].values.size(); ++i) {
      for (const Choices& choices : axes[depth]) cell.set(choices.name, choices.values[i]);
      descend(depth + 1);
    }
  };
  descend(0);
}

}  // namespace graphveil::sweep
