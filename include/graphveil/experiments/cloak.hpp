#pragma once

#include <optional>
#include <string>

#include "graphveil/experiments/data.hpp"
#include "graphveil/sweep/folder.hpp"

/// The experiment `cloak`: craft a cloak for the released graphs, train a victim on them, and test it on clean ones.
namespace graphveil::experiments {

/// Of the victim and its node features.
Parameters training_parameters();

/// Without `test`, on the seed's 70/10/20 split; with it, on a 7 to 1 split of all of `graphs`.
Record train(GraphSet graphs, std::optional<GraphSet> test, const Record& settings);

/// Writes the TU sets `released` and `test` of a seed's split into `folder`, which must not exist.
void write_split(const GraphSet& set, int64_t seed, const fs::path& folder);

/// As `write_split`, for the graphs that the victims of the selected cells of a sweep were given. Returns one such
/// cell.
std::string export_cloak(const sweep::Folder& sweep, const std::string& selection, const fs::path& data_folder,
                         const fs::path& folder);

}  // namespace graphveil::experiments
