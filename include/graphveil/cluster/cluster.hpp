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

/// Collective. Of this rank's share of the points, as `cluster_points` needs them.
numeric::Neighbours find_neighbours(parallel::Team& team, const numeric::Points& points, const Options& options);

struct Clustering {
  WeightedGraph graph;
  Labelling groups;
  std::vector<std::string> remarks;  ///< What the user should know of these clusters.
};

/// Collective. Gives exactly the number of clusters asked for, or refuses and says why.
Clustering cluster_points(parallel::Team& team, const numeric::Points& points, numeric::Neighbours neighbours,
                          const Options& options);

}  // namespace graphveil::cluster
