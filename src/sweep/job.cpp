#include "graphveil/sweep/job.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/toml.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/sweep/experiment.hpp"

namespace graphveil::sweep {
namespace {

std::string place_of(const toml::source_region& source) { return formatted("{}:{}", *source.path, source.begin.line); }

/// Puts the node's file and line before an error from `action`.
decltype(auto) at(const toml::node& node, const auto& action) { return located(place_of(node.source()), action); }

/// A table's entries in the order of the file, with keys in lower case and '_' for '-'.
std::vector<std::pair<std::string, const toml::node*>> entries_of(const toml::node& node) {
  at(node, [&] { require(node.is_table(), "a table of keys and values is due here"); });
  std::vector<std::pair<std::string, const toml::node*>> entries;
  for (const auto& [key, value] : *node.as_table()) {
    std::string name = lower(key.str());
    std::ranges::replace(name, '-', '_');
    const bool fresh = std::ranges::none_of(entries, [&](const auto& entry) { return entry.first == name; });
    at(value, [&] { require(fresh, "the key {} is given twice", excerpt(name)); });
    entries.emplace_back(name, &value);
  }
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.second->source().begin; });
  return entries;
}

/// A list's items, or else the node alone.
std::vector<const toml::node*> items_of(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  return items;
}

Value scalar(const toml::node& node) {
  if (node.is_integer()) return node.as_integer()->get();
  if (node.is_floating_point()) return node.as_floating_point()->get();
  require(node.is_string(), "a number or a text is due here");
  return node.as_string()->get();
}

std::vector<Value> range(const toml::table& table) {
  static const Parameters ends = {
      {"from", 0.0, "", -1e15, 1e15}, {"to", 0.0, "", -1e15, 1e15}, {"step", 1.0, "", 0, 1e15}};
  Record given;
  for (const auto& [key, value] : table) given.set(lower(key.str()), scalar(value));
  const Record bounds = settings_for(ends, given);
  require(given.find("from") != nullptr && given.find("to") != nullptr, "a range needs `from` and `to`");
  return value_range(bounds.real("from"), bounds.real("to"), bounds.real("step"));
}

Choices read_choices(const std::string& key, const toml::node& node, const Parameters& parameters) {
  const Parameter* parameter = find_parameter(parameters, key);
  at(node, [&] {
    std::vector<std::string> keys = names_of(parameters);
    keys.insert(keys.end(), {"experiment", "zip", "exclude"});
    if (parameter == nullptr) throw InputError(unknown_word("key", key, keys));
    require(!items_of(node).empty(), "{} has no values", key);
  });
  Choices choices{parameter->name, {}};
  for (const toml::node* item : items_of(node)) {
    at(*item, [&] {
      for (const Value& value : item->is_table() ? range(*item->as_table()) : std::vector{scalar(*item)}) {
        choices.values.push_back(parameter->accept(value));
      }
    });
  }
  return choices;
}

/// Joins the axes of the named parameters into the first one's.
void zip(Grid& grid, const toml::node& names) {
  std::vector<Choices>* joined = nullptr;
  for (const toml::node* item : items_of(names)) {
    const std::string name = to_text(scalar(*item));
    const Parameter* parameter = find_parameter(grid.parameters, name);
    if (parameter == nullptr) throw InputError(unknown_word("key", name, names_of(grid.parameters)));
    const auto axis = std::ranges::find_if(grid.axes, [&](const auto& other) {
      return &other != joined && other.size() == 1 && other[0].name == parameter->name;
    });
    require(axis != grid.axes.end(), "zip names {}, which has no values in this grid or is zipped already",
            parameter->name);
    if (joined == nullptr) {
      joined = &*axis;
    } else {
      joined->push_back(std::exchange(*axis, {})[0]);
    }
  }
  std::erase_if(grid.axes, [](const auto& axis) { return axis.empty(); });
}

std::string experiment_of(const toml::node& table) {
  const auto entries = entries_of(table);
  const Parameter kinds = choice("experiment", "", Experiments::names(), "");
  for (const auto& [key, node] : entries) {
    if (key == "experiment") return at(*node, [&] { return to_text(kinds.accept(scalar(*node))); });
  }
  refuse("{}: the grid needs the key 'experiment', one of: {}", place_of(table.source()), join(kinds.choices, ", "));
}

/// Free text, such as a data set's name, can only be checked against the grid's own values.
void check_spelling(Selection& exclusion, const Grid& grid) {
  for (Choices& choices : exclusion) {
    Parameter parameter = *find_parameter(grid.parameters, choices.name);
    if (!std::holds_alternative<std::string>(parameter.fallback) || !parameter.choices.empty()) continue;
    for (const auto& axis : grid.axes) {
      if (axis[0].name == choices.name)
        std::ranges::transform(axis[0].values, std::back_inserter(parameter.choices), to_text);
    }
    for (Value& value : choices.values) {
      if (std::ranges::count(parameter.choices, to_text(value)) == 0) value = parameter.accept(value);
    }
  }
}

Grid read_grid(const toml::node& table) {
  Grid grid;
  grid.experiment = experiment_of(table);
  grid.place = place_of(table.source());
  grid.parameters = Experiments::get(grid.experiment).parameters();
  std::vector<const toml::node*> zips;
  std::vector<const toml::node*> excluded;
  for (const auto& [key, node] : entries_of(table)) {
    if (key == "zip") {
      zips = node->is_homogeneous(toml::node_type::array) ? items_of(*node) : std::vector{node};
    } else if (key == "exclude") {
      for (const toml::node* exclusion : items_of(*node)) {
        Selection& selection = grid.exclusions.emplace_back();
        for (const auto& [name, values] : entries_of(*exclusion))
          selection.push_back(read_choices(name, *values, grid.parameters));
        excluded.push_back(exclusion);
      }
    } else if (key != "experiment") {
      grid.set(read_choices(key, *node, grid.parameters));
    }
  }
  for (size_t i = 0; i < excluded.size(); ++i) at(*excluded[i], [&] { check_spelling(grid.exclusions[i], grid); });
  for (const toml::node* names : zips) at(*names, [&] { zip(grid, *names); });
  return grid;
}

void override_values(std::vector<Grid>& grids, const std::string& text) {
  Parameters known;
  for (const Grid& grid : grids) known = known + grid.parameters;
  const std::optional<Selection> selection = parse_selection(text, known);
  if (!selection) refuse_selection(text, known);
  for (Grid& grid : grids) {
    for (Choices choices : *selection) {
      const Parameter* parameter = find_parameter(grid.parameters, choices.name);
      if (parameter == nullptr) continue;
      for (Value& value : choices.values) value = parameter->accept(value);
      grid.set(std::move(choices));
    }
  }
}

void check_complete(const Grid& grid) {
  std::vector<std::string> given;
  for (const auto& axis : grid.axes) {
    for (const Choices& choices : axis) {
      given.push_back(choices.name);
      require(choices.values.size() == axis[0].values.size(), "{} and {} are zipped, but have {} and {} values",
              axis[0].name, choices.name, axis[0].values.size(), choices.values.size());
    }
  }
  for (const Parameter& parameter : grid.parameters) {
    require(!parameter.required || std::ranges::count(given, parameter.name) > 0, "the grid needs the key '{}'",
            parameter.name);
  }
}

toml::table parse_toml(std::string_view text, const std::string& name) try {
  require(!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"), "{} is UTF-16; a job file must be UTF-8",
          name);
  return toml::parse(text, name);
} catch (const toml::parse_error& error) {
  refuse("{}:{}: {}", name, error.source().begin.line, error.description());
}

std::string job_text(const std::filesystem::path& path) {
  require(std::filesystem::is_regular_file(path), "{}: no such job file", path.string());
  return store::read_file(path);
}

std::string inline_text(const toml::node& node) {
  std::vector<std::string> parts;
  if (node.is_array()) {
    for (const toml::node* item : items_of(node)) parts.push_back(inline_text(*item));
    return "[" + join(parts, ", ") + "]";
  }
  if (!node.is_table()) return (std::ostringstream() << toml::node_view(node)).str();
  for (const auto& [key, value] : entries_of(node)) parts.push_back(key + " = " + inline_text(*value));
  return "{ " + join(parts, ", ") + " }";
}

/// Gathers the grids of a file and of those that it includes, each file once.
class Reader {
 public:
  void read(std::string_view text, const std::string& name) {
    std::error_code no_file;
    if (!seen_.insert(std::filesystem::canonical(name, no_file)).second) return;
    const toml::table root = parse_toml(text, name);
    for (const auto& [key, node] : entries_of(root)) {
      if (key == "grid") {
        for (const toml::node* table : items_of(*node)) {
          job_.grids.push_back(read_grid(*table));
          // In the order of the file, which is that of the axes.
          grids_ += "\n[[grid]]\n";
          for (const auto& [own, value] : entries_of(*table)) grids_ += own + " = " + inline_text(*value) + "\n";
        }
        continue;
      }
      at(*node, [&] {
        if (key == "include") {
          for (const toml::node* file : items_of(*node)) include(name, to_text(scalar(*file)));
        } else if (key == "cell_time_limit") {
          job_.cell_time_limit = std::max(job_.cell_time_limit, parse_duration(to_text(scalar(*node))));
        } else {
          throw InputError(unknown_word("key", key, std::vector<std::string>{"grid", "include", "cell_time_limit"}));
        }
      });
    }
  }

  /// `text` is the outermost file's. If that includes others, the job gets a text that stands alone.
  Job finish(std::string text) && {
    const std::string limit = job_.cell_time_limit > 0 ? formatted("cell_time_limit = {}\n", job_.cell_time_limit) : "";
    job_.text = includes_ ? limit + grids_ : std::move(text);
    return std::move(job_);
  }

 private:
  void include(const std::filesystem::path& from, const std::string& name) {
    const std::filesystem::path path = from.parent_path() / name;
    includes_ = true;
    read(job_text(path), path.string());
  }

  Job job_;
  std::string grids_;
  bool includes_ = false;
  std::set<std::filesystem::path> seen_;
};

}  // namespace

Job parse_job(std::string text, const std::string& name, std::span<const std::string> overrides) {
  Reader reader;
  reader.read(text, name);
  Job job = std::move(reader).finish(std::move(text));
  require(!job.grids.empty(), "{} has no [[grid]]", name);
  for (const std::string& values : overrides) located("--set", [&] { override_values(job.grids, values); });

  double cells = 0;
  for (const Grid& grid : job.grids) {
    located(grid.place, [&] { check_complete(grid); });
    cells += grid.size();
  }
  require(cells <= most_cells, "{} has {:.0f} cells, more than the limit of {}", name, cells, most_cells);
  return job;
}

Job read_job(const std::filesystem::path& path, std::span<const std::string> overrides) {
  return parse_job(job_text(path), path.string(), overrides);
}

}  // namespace graphveil::sweep
