#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace graphveil::io {

/// Where `data fetch` puts data sets.
std::filesystem::path cache_folder();

/// The file or folder that `name` stands for: a path as it is, or else a name in any letter case, such as MUTAG or
/// iris, under `data_folder`, GRAPHVEIL_DATA or the user's cache. `other_names` only add to the suggestions.
std::filesystem::path locate(const std::string& name, const std::filesystem::path& data_folder,
                             std::span<const std::string> other_names = {});

}  // namespace graphveil::io
