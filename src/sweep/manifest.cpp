#include "graphveil/sweep/manifest.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_set>

#include "graphveil/core/bytes.hpp"

namespace graphveil::sweep {
namespace {

/// What a metric is in a row that lacks it.
Value absent(const Value& example) {
  if (std::holds_alternative<double>(example)) return std::numeric_limits<double>::quiet_NaN();
  return std::holds_alternative<int64_t>(example) ? Value(-1) : Value("");
}

store::Table empty_table(const Schema& schema) {
  store::Table table{schema.experiment, {}};
  for (const Record& columns : {schema.parameters, Record{{"status", ""}, {"message", ""}}, schema.metrics,
                                Record{{"cell_seconds", 0.0}, {"data_hash", ""}, {"build", ""}}}) {
    for (const auto& [name, example] : columns) table.columns.emplace_back(name, example);
  }
  return table;
}

/// Returns the column after them.
auto push_settings(store::Table& table, const Manifest& manifest, const Cell& cell) {
  auto column = table.columns.begin();
  Decoder values(cell.values);
  for (size_t i = 0; i < manifest.schemas[cell.schema].parameters.size(); ++i) {
    Value value;
    values(value);
    (column++)->push(std::move(value));
  }
  return column;
}

void add_row(store::Table& table, const Manifest& manifest, const Cell& cell, const Ledger& ledger,
             const Entry* failure) {
  const Schema& schema = manifest.schemas[cell.schema];
  auto column = push_settings(table, manifest, cell);
  (column++)->push(failure == nullptr ? "ok" : "failed");
  (column++)->push(failure == nullptr ? "" : failure->detail);

  Record metrics;
  double seconds = 0;
  std::string builds;
  for (const Cell::Part& part : cell.parts) {
    const Entry* entry = ledger.find(part.task);
    if (entry == nullptr) continue;
    if (entry->event == Event::done) metrics.set_all(decode<Record>(entry->detail));
    seconds += entry->seconds;
    const std::string& build = ledger.run_of(*entry).build;
    if (builds.find(build) == std::string::npos) builds += (builds.empty() ? "" : " ") + build;
  }
  for (const auto& [name, example] : schema.metrics) {
    const Value* value = metrics.find(name);
    (column++)->push(value == nullptr ? absent(example) : *value);
  }
  (column++)->push(seconds);
  (column++)->push(manifest.data[cell.data].hash);
  column->push(builds);
}

/// As this program has the experiment, unless it lacks some of its keys.
Schema brought_up_to_date(const Schema& schema) {
  if (!Experiments::has(schema.experiment)) return schema;
  const Experiment& experiment = Experiments::get(schema.experiment);
  const Record parameters = settings_for(experiment.parameters());
  const bool complete = std::ranges::all_of(schema.parameters,
                                            [&](const auto& field) { return parameters.find(field.first) != nullptr; });
  return complete ? Schema{schema.experiment, parameters, experiment.metrics()} : schema;
}

template <class Item>
int index_or_add(std::vector<Item>& items, const Item& item, auto key) {
  const auto match = std::ranges::find(items, std::invoke(key, item), key);
  if (match != items.end()) return static_cast<int>(match - items.begin());
  items.push_back(item);
  return static_cast<int>(items.size()) - 1;
}

}  // namespace

std::string encode_values(const Record& settings) {
  Encoder encoder;
  for (const auto& field : settings) encoder(field.second);
  return std::move(encoder.bytes);
}

Record Manifest::settings_of(const Cell& cell) const {
  Record settings;
  Decoder values(cell.values);
  for (const auto& parameter : schemas[cell.schema].parameters) {
    Value value;
    values(value);
    settings.set(parameter.first, std::move(value));
  }
  return settings;
}

std::string Manifest::describe(const Cell& cell) const {
  std::vector<std::string> parts;
  for (const auto& [name, value] : settings_of(cell)) {
    if (value != schemas[cell.schema].parameters.at(name)) parts.push_back(name + "=" + to_text(value));
  }
  return schemas[cell.schema].experiment + " " + join(parts, ",");
}

void Manifest::keep_finished(const Manifest& earlier, const Ledger& ledger) {
  const auto key = [this](const Cell& cell) {
    return store::digest_of(encode(schemas[cell.schema].experiment, cell.values));
  };
  std::unordered_set<Digest, Digest::Hash> present;
  for (const Cell& cell : cells) present.insert(key(cell));
  std::vector<bool> outdated;
  for (const DataSet& old : earlier.data) {
    const auto unchanged = [&](const DataSet& set) {
      return set.name == old.name &&
             (set.hash == old.hash || (!old.file_hash.empty() && set.file_hash == old.file_hash));
    };
    outdated.push_back(std::ranges::count(data, old.name, &DataSet::name) > 0 && std::ranges::none_of(data, unchanged));
  }

  std::vector<int> schema_now;
  std::vector<bool> same_parameters;
  for (const Schema& schema : earlier.schemas) {
    schema_now.push_back(index_or_add(schemas, brought_up_to_date(schema), &Schema::experiment));
    for (const auto& [name, value] : schema.parameters) {
      require(schemas[schema_now.back()].parameters.find(name) != nullptr,
              "the folder's {} cells have the key {}, which this program lacks; use the program that made them, or "
              "another folder",
              schema.experiment, name);
    }
    same_parameters.push_back(schemas[schema_now.back()].parameters == schema.parameters);
  }
  for (Cell cell : earlier.cells) {
    const int schema = schema_now[cell.schema];
    if (!same_parameters[cell.schema]) {  // a later release added some: the cell ran with their defaults
      Record settings = schemas[schema].parameters;
      for (const auto& [name, value] : earlier.settings_of(cell)) {
        if (settings.find(name) != nullptr) settings.set(name, value);
      }
      cell.values = encode_values(settings);
    }
    cell.schema = schema;
    if (!present.insert(key(cell)).second || outdated[cell.data]) continue;
    const bool finished = standing_of(cell, ledger).finished;
    if (!finished && !cell.owed) continue;
    cell.owed = !finished;
    cell.data = index_or_add(data, earlier.data[cell.data], std::identity());
    cells.push_back(std::move(cell));
  }
}

Standing standing_of(const Cell& cell, const Ledger& ledger) {
  Standing standing{.finished = true};
  std::vector<bool> lost(cell.parts.size());
  for (size_t i = 0; i < cell.parts.size(); ++i) {
    const auto& [task, input] = cell.parts[i];
    const Entry* entry = ledger.find(task);
    if (input != no_input && lost[input]) {
      lost[i] = true;
    } else if (entry == nullptr || entry->event == Event::started) {
      standing.finished = false;
    } else if (entry->failed()) {
      lost[i] = true;
      if (standing.failure == nullptr) standing.failure = entry;
    }
  }
  return standing;
}

std::vector<store::Table> planned_tables(const Manifest& manifest) {
  std::vector<store::Table> tables(manifest.schemas.size());
  for (size_t i = 0; i < tables.size(); ++i) {
    tables[i].name = manifest.schemas[i].experiment;
    for (const auto& [name, example] : manifest.schemas[i].parameters) tables[i].columns.emplace_back(name, example);
  }
  for (const Cell& cell : manifest.cells) push_settings(tables[cell.schema], manifest, cell);
  return tables;
}

std::vector<store::Table> tables_of(const Manifest& manifest, const Ledger& ledger) {
  std::vector<store::Table> tables;
  tables.reserve(manifest.schemas.size());
  for (const Schema& schema : manifest.schemas) tables.push_back(empty_table(schema));
  for (const Cell& cell : manifest.cells) {
    const Standing standing = standing_of(cell, ledger);
    if (standing.finished) add_row(tables[cell.schema], manifest, cell, ledger, standing.failure);
  }
  return tables;
}

}  // namespace graphveil::sweep
