#pragma once

#include "graphveil/experiments/data.hpp"

/// What the owner of a data set does: cloak all of it, and look at the result.
namespace graphveil::experiments {

Parameters owner_parameters();

struct Destination {
  fs::path path;  ///< A folder; for a table of SMILES, also a .csv file.
  bool overwrite = false;
};

/// Writes the cloaked set in the form that it came in, whole or not at all. Returns `compare_graphs` of the two and,
/// unless the setting `check` is off, the protection that was measured.
Record cloak_set(const std::string& name, const fs::path& data_folder, const Record& settings,
                 const Destination& destination);

/// What the owner should know of those figures.
std::string verdict_on(const Record& figures);

/// Two versions of a set, graph by graph.
struct Inspection {
  /// By `io::molecule_parameters`. Refuses sets that are not versions of each other.
  Inspection(const std::string& original_name, const std::string& changed_name, const fs::path& data_folder,
             const Record& settings);

  /// `compare_graphs`, by the budget of the settings.
  [[nodiscard]] Record compare(const Record& settings) const;
  /// `chosen` numbers graphs from 1, separated by commas. Empty takes the first edited one of up to four classes.
  [[nodiscard]] std::string draw(const std::string& chosen) const;

  GraphSet original, changed;
  std::vector<int> matched;  ///< All graphs, but for molecules whose atoms could not be matched.
};

/// The mean score of a detector. With `clean`, a version of the same set, also the AUROC for telling the two apart in a
/// random half of each.
Record detect_in(GraphSet set, std::optional<GraphSet> clean, const Record& settings, const fs::path& scores_file);

}  // namespace graphveil::experiments
