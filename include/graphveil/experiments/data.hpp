#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "graphveil/core/error.hpp"
#include "graphveil/core/feature_table.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/graph/graph.hpp"
#include "graphveil/io/table.hpp"

/// Data sets by name or path, generated ones included.
namespace graphveil::experiments {

namespace fs = std::filesystem;

/// The name of the generated graph set.
constexpr std::string_view motifs_name = "motifs";

Parameter dataset_parameter(std::string help);

/// Of a name that is no generator's.
fs::path locate_data(const std::string& name, const fs::path& data_folder);

/// A TU set, or `motifs`.
bool names_tu_graphs(const std::string& name, const fs::path& data_folder);
/// Those, or a table of SMILES.
bool names_graphs(const std::string& name, const fs::path& data_folder, const Record& settings);

enum class Classes : uint8_t { required, optional };

/// A table of SMILES is read by the `settings` of `io::molecule_parameters`. Prints the reader's remarks, if `tell`.
GraphSet load_graphs(const std::string& name, const fs::path& data_folder, const Record& settings, bool tell,
                     Classes classes = Classes::required);

fs::path locate_table(const std::string& name, const fs::path& data_folder);
/// Of a table in a file, by the `settings` of `rows_parameters`. Prints the reader's remarks, if `tell`.
FeatureTable load_table(const std::string& name, const fs::path& data_folder, const Record& settings, bool tell);

/// Of what was read, so the same for a folder and its zip.
std::string hash_of(const GraphSet& set);
std::string hash_of(const FeatureTable& table);

/// Of the file behind a table's name, whichever of its columns are used.
std::string file_hash_of(const std::string& name, const fs::path& data_folder);

/// The spelling that a name has in the data folder, or as a generator. A path stays as it is.
std::string proper_name(const std::string& name, const fs::path& data_folder);

/// Calls `load` for data that a sweep was planned for. Throws Unavailable if it is gone or has changed.
template <class Load>
auto load_as_planned(const std::string& name, const std::string& planned_hash, const Load& load) {
  try {
    auto data = load();
    require(hash_of(data) == planned_hash, "it has changed");
    return data;
  } catch (const Stopped&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Unavailable(formatted("the data set {} is not as it was when the sweep was planned: {}", name, error.what()));
  }
}

}  // namespace graphveil::experiments
