#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "graphveil/core/feature_table.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/graph/graph.hpp"
#include "graphveil/io/table.hpp"

/// Data sets by name or path, generated ones included.
namespace graphveil::experiments {

namespace fs = std::filesystem;

/// The name of the generated graph set.
constexpr std::string_view motifs_name = "motifs";

Parameter dataset_parameter(std::string help);

bool names_graphs(const std::string& name, const fs::path& data_folder);

GraphSet load_graphs(const std::string& name, const fs::path& data_folder);

/// Of a table in a file. Prints the reader's remarks, if `tell`.
FeatureTable load_table(const std::string& name, const fs::path& data_folder, const io::ColumnChoice& columns,
                        bool tell);

/// Of what was read, so the same for a folder and its zip.
std::string hash_of(const GraphSet& set);
std::string hash_of(const FeatureTable& table);

/// Refuses data that is not what a sweep was planned for.
void check_unchanged(const std::string& name, const std::string& hash, const std::string& planned_hash);

}  // namespace graphveil::experiments
