#pragma once

#include <filesystem>

#include "graphveil/core/parameter.hpp"
#include "graphveil/parallel/team.hpp"

namespace graphveil::sites {

Parameters server_parameters();

struct Served {
  Record metrics;
  std::vector<std::filesystem::path> results;  ///< For each share's site.
};

/// Collective. Clusters the rows of all shares. The first rank writes them all to `output`, and each share's to a file
/// beside it. Refuses, by name, shares that do not go together.
Served cluster_shares(parallel::Team& team, const std::vector<std::filesystem::path>& shares, const Record& settings,
                      const std::filesystem::path& output);

}  // namespace graphveil::sites
