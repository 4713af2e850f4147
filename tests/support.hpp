#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "graphveil/core/error.hpp"
#include "graphveil/core/random.hpp"
#include "graphveil/graph/graph.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;

/// A folder that goes with the object.
struct Scratch : store::TemporaryFolder {
  Scratch() : TemporaryFolder(std::filesystem::temp_directory_path()) {}

  // NOLINTNEXTLINE(modernize-use-nodiscard): also called for its effect alone
  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }
};

/// The message with which `action` refuses its input.
std::string refusal(const auto& action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline Graph graph_of(int nodes, std::vector<Pair> edges, std::vector<int> tags = {}, int label = 0) {
  Graph graph;
  graph.connect(nodes, std::move(edges));
  graph.tags = std::move(tags);
  graph.label = label;
  return graph;
}

inline Graph random_graph(Random& random, int nodes, double density, int tags, int classes = 2) {
  std::vector<Pair> edges;
  std::vector<int> labels;
  for (int high = 0; high < nodes; ++high) {
    if (tags > 0) labels.push_back(random.below(tags));
    for (int low = 0; low < high; ++low) {
      if (random.uniform() < density) edges.push_back({low, high});
    }
  }
  return graph_of(nodes, edges, labels, random.below(classes));
}

inline GraphViews views_of(const std::vector<Graph>& graphs) {
  GraphViews views;
  for (const Graph& graph : graphs) views.push_back(&graph);
  return views;
}

}  // namespace graphveil
