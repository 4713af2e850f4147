#pragma once

#include <filesystem>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::sites {

/// All that a site sends. The tags are keyed hashes, which the server can only compare.
struct Share {
  std::string id;  ///< Random.
  std::string key_tag, columns_tag, scaling_tag;
  int64_t features = 0;
  double radius = 0;  ///< Of the simplex, which fixes the distances between the anchors.
  double epsilon = 0, delta = 0;
  numeric::RowMajor distances;        ///< Rows x anchors.
  std::vector<double> own_distances;  ///< From row 1 to row 0, from row 2 to rows 0 and 1, and so on; or none.
};

/// The bytes of its HDF5 file.
std::string encode_share(const Share& share);

/// Refuses, by name, a file that is no share or is damaged.
Share read_share(const std::filesystem::path& path);

}  // namespace graphveil::sites
