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

/// Rows of numbers at full precision.
struct Rows {
  size_t columns = 0;
  std::vector<double> values;

  [[nodiscard]] size_t size() const { return columns == 0 ? 0 : values.size() / columns; }
  [[nodiscard]] std::span<const double> operator[](size_t row) const {
    return std::span(values).subspan(row * columns, columns);
  }
  bool operator==(const Rows&) const = default;
};

/// What the files say beyond the simple graphs that are learned from, and an owner expects to get back.
struct TuDetails {
  /// A line of the edge file. It may be a self loop, or lack its reverse.
  struct Arc {
    int from, to;
    int row;  ///< Of `edge_labels` and `edge_attributes`.

    [[nodiscard]] Pair pair() const { return Pair::of(from, to); }
  };

  std::vector<std::vector<Arc>> arcs;  ///< By graph.
  Rows edge_labels, edge_attributes, graph_attributes;
  std::vector<Rows> node_attributes;  ///< By graph.

  /// Sorts the arcs, so that their order says nothing, and merges those that are equal in every way.
  void tidy();
};

/// Reads the one data set among `files`. `origin` names their folder or archive in messages.
GraphSet parse_tu(std::span<const BlockFile> files, std::string_view origin, TuDetails* details = nullptr);

/// Carries the edits between two versions of a set over to its details. A new edge copies the direction and the
/// labels of one that joins similar nodes, and new values have no more digits than the old.
void carry_edits(const GraphSet& original, const GraphSet& changed, int64_t seed, TuDetails& details);

enum class TuLayout : uint8_t {
  flat,
  raw,  ///< In a folder `raw`, where PyTorch Geometric looks.
};

/// Writes `folder`, which must not exist, with files named after it. The folder appears whole or not at all.
void write_tu(const GraphSet& set, const std::filesystem::path& folder, TuLayout layout = TuLayout::flat,
              const TuDetails* details = nullptr);

}  // namespace graphveil
