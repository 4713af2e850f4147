#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graphveil/sweep/experiment.hpp"
#include "graphveil/sweep/ledger.hpp"

namespace graphveil::sweep {

/// The columns of one experiment's table, by example.
struct Schema {
  std::string experiment;
  Record parameters;  ///< With their defaults.
  Record metrics;

  void fields(auto& visit) { visit(experiment, parameters, metrics); }
};

struct Cell {
  struct Part {
    Digest task;
    int input = no_input;  ///< An earlier part.

    void fields(auto& visit) { visit(task, input); }
  };

  int schema = 0;
  int data = 0;
  std::string values;  ///< Of the parameters, encoded without their names.
  std::vector<Part> parts;
  bool owed = false;  ///< It is of an earlier job, and `--redo` has dropped its results: any run computes it.

  void fields(auto& visit) { visit(schema, data, values, parts, owed); }
};

/// The cells of a sweep's folder. With the ledger it gives the results, and needs neither job nor data for that.
struct Manifest {
  int version = state_version;
  Record attributes;  ///< For results.h5.
  std::vector<Schema> schemas;
  std::vector<DataSet> data;
  std::vector<Cell> cells;

  [[nodiscard]] Record settings_of(const Cell& cell) const;
  /// The settings that are not the default, as a selection.
  [[nodiscard]] std::string describe(const Cell& cell) const;
  /// Adds the finished and the owed cells of an earlier job, unless this one has them too or their data has changed
  /// since.
  void keep_finished(const Manifest& earlier, const Ledger& ledger);

  void fields(auto& visit) { visit(version, attributes, schemas, data, cells); }
};

std::string encode_values(const Record& settings);

struct Standing {
  bool finished = false;           ///< Each task has ended, or cannot run for a failed input.
  const Entry* failure = nullptr;  ///< The first.
};

Standing standing_of(const Cell& cell, const Ledger& ledger);

/// A row for each finished cell.
std::vector<store::Table> tables_of(const Manifest& manifest, const Ledger& ledger);

/// The same with a row for every cell, and columns for its settings only.
std::vector<store::Table> planned_tables(const Manifest& manifest);

}  // namespace graphveil::sweep
