#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// The public data sets of the papers, from their publishers.
namespace graphveil::experiments {

struct Published {
  std::string name;
  std::string address;
  std::string credit, licence;
  int64_t items;           ///< Graphs or rows.
  int64_t size;            ///< Nodes, or features; 0 for molecules.
  int classes;             ///< 0 for molecules.
  std::string label = {};  ///< A table's label column.
  std::string entry = {};  ///< The table's file in an archive.
  std::string sheet = {};

  /// Below a data folder.
  [[nodiscard]] std::filesystem::path place() const;
};

const std::vector<Published>& published_sets();

/// Ignores letter case. Refuses an unknown name.
const Published& published_set(const std::string& name);

/// Unless it is there, puts the set into `folder`: whole, checked, and safely beside other processes that do the same.
/// It takes the publisher's file from `folder`/downloads if it is there, and else from `mirror` or the publisher.
std::filesystem::path fetch(const Published& set, const std::filesystem::path& folder, const std::string& mirror);

}  // namespace graphveil::experiments
