#pragma once

#include <filesystem>

#include "graphveil/ppda/evaluate.hpp"

namespace graphveil::experiments {

/// Files for what the server has learned. A node is a client's row of the table, from 0. An empty path asks for none.
class PpdaOutput {
 public:
  /// Refuses a path that exists, lies in no folder, or has an extension for which there is no format.
  PpdaOutput(std::filesystem::path graph, std::filesystem::path embedding);

  /// Collective; the first rank writes.
  void write(parallel::Team& team, const ppda::Learned& learned) const;

 private:
  std::filesystem::path graph_, embedding_;
};

}  // namespace graphveil::experiments
