#pragma once

#include <filesystem>
#include <vector>

#include "graphveil/graph/tu.hpp"

namespace graphveil::io {

/// A plain or gzipped file.
BlockFile open_file(const std::filesystem::path& path);

/// Those of a folder or a zip or tar archive.
std::vector<BlockFile> files_in(const std::filesystem::path& path);

/// A TU folder or zip archive.
GraphSet read_graphs(const std::filesystem::path& path, TuDetails* details = nullptr);

/// Whether a folder has the NAME_A.txt of a TU data set.
bool holds_edge_file(const std::filesystem::path& folder);

/// Whether the path is for `read_graphs` rather than `read_table`.
bool holds_graphs(const std::filesystem::path& path);

}  // namespace graphveil::io
