#pragma once

#include <string>
#include <vector>

#include "graphveil/cluster/graph.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/numeric/neighbours.hpp"

/// From points to a graph and its clusters.
namespace graphveil::cluster {

Parameters parameters();

/// The settings, with what they leave open settled for a number of points.
struct Options {
  /// `classes` stands in for `clusters` = 0. Refuses settings that do not fit.
  Options(const Record& settings, int64_t points, int classes);

  std::string method, graph;
  int clusters;  ///< 0 learns the graph only.
  int links;
  bool approximate;
  double sgl_beta;
};

struct Clustering {
  WeightedGraph graph;  ///< Each edge is on one rank. A copy of a row is linked to the first such row only.
  Labelling groups;
  std::vector<std::string> remarks;  ///< What the user should know of these clusters.
  double neighbour_recall = 1;       ///< Of an approximate search, on a sample.
  double search_seconds = 0;
};

/// Collective. Gives exactly the number of clusters asked for, or refuses and says why. Equal rows count as one:
/// they would otherwise be all of each other's neighbours, and an island.
Clustering cluster_points(parallel::Team& team, const numeric::Points& points, Options options);

}  // namespace graphveil::cluster
