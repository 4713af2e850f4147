#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "graphveil/graph/graph.hpp"

/// The TUDataset text format.
namespace graphveil {

/// A file whose bytes come in blocks, so that none has to fit in memory.
struct BlockFile {
  std::string name;
  std::function<void(const std::function<void(std::string_view)>&)> read;
};

/// Reads the one data set among `files`. `origin` names their folder or archive in messages.
GraphSet parse_tu(std::span<const BlockFile> files, std::string_view origin);

/// Writes `folder`, which must not exist, with files named after it. The folder appears whole or not at all.
void write_tu(const GraphSet& set, const std::filesystem::path& folder);

}  // namespace graphveil
