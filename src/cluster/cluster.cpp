#include "graphveil/cluster/cluster.hpp"

#include <algorithm>

#include "graphveil/cluster/learn.hpp"
#include "graphveil/cluster/methods.hpp"
#include "graphveil/core/error.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

constexpr int64_t most_exact_points = 30000;
constexpr int64_t most_points_for_clr = 5000;  // by default: beyond, it is slow and no better
constexpr int most_clusters = 1000;

void require_distinct(const Points& points, int wanted) {
  std::vector<Index> distinct;
  for (Index i = 0; i < points.size() && std::ssize(distinct) < wanted; ++i) {
    if (std::ranges::none_of(distinct, [&](Index j) { return points.coincide(i, j); })) distinct.push_back(i);
  }
  require(std::ssize(distinct) == wanted, "{} clusters cannot be made: only {} of the {} rows differ", wanted,
          distinct.size(), points.size());
}

/// The mean squared distance to the last linked neighbour, or between all points where that is zero.
double usual_distance(parallel::Team& team, const Points& points, const Neighbours& neighbours, int links) {
  std::vector<double> own(neighbours.queries.size());
  for (size_t i = 0; i < own.size(); ++i) own[i] = neighbours.distances_of(i)[links - 1];
  const std::vector<double> all = team.gather(std::move(own));
  const double mean = Eigen::Map<const Vector>(all.data(), points.size()).mean();
  return mean > 0 ? mean : points.norms().mean();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): their memory is freed before the eigensolver needs its own
WeightedGraph first_graph(parallel::Team& team, const Points& points, Neighbours neighbours, const Options& options) {
  const auto nodes = static_cast<int>(points.size());
  if (options.graph == "smooth") return smooth_graph(team, nodes, neighbours, options.links);
  return (options.graph == "adaptive" ? adaptive_graph : nearest_graph)(nodes, neighbours, options.links);
}

void remark_on_tiny_clusters(Clustering& result) {
  std::vector<int> sizes(result.groups.count);
  for (const int label : result.groups.labels) ++sizes[label];
  const double even = static_cast<double>(result.groups.labels.size()) / result.groups.count;
  std::erase_if(sizes, [&](int size) { return size >= std::max(even / 10, std::min(even / 3, 10.0)); });
  if (sizes.empty()) return;
  result.remarks.push_back(
      formatted("{} of the {} clusters hold only {} rows or fewer, and may be outliers rather than groups",
                sizes.size(), result.groups.count, std::ranges::max(sizes)));
}

}  // namespace

Parameters parameters() {
  return {
      choice("clustering", "auto", {"auto", "clr", "spectral", "sgl"},
             "how the graph is cut; auto takes clr up to 5,000 clients, and spectral beyond"),
      choice("graph", "auto", {"auto", "nearest", "adaptive", "smooth"},
             "the graph to start from; auto takes adaptive for clr, and otherwise nearest"),
      {"clusters", 0, "0 takes the number of labels, and does not cluster a table without labels", 0, most_clusters},
      {"neighbours", 0, "that each client links to; 0 takes 10, or 15 above 30,000 clients", 0, 1000},
      choice("search", "auto", {"auto", "exact", "approximate"}, "for neighbours; auto is exact up to 30,000 clients"),
      {"sgl_beta", 100.0, "sgl: the weight of the eigenvalue constraint", 1e-6, 1e9}};
}

Options::Options(const Record& settings, int64_t points, int classes)
    : method(settings.text("clustering")),
      graph(settings.text("graph")),
      clusters(settings.count("clusters") > 0 ? settings.count("clusters") : classes),
      links(settings.count("neighbours")),
      approximate(settings.text("search") == "auto" ? points > most_exact_points
                                                    : settings.text("search") == "approximate"),
      sgl_beta(settings.real("sgl_beta")) {
  if (method == "auto") method = points <= most_points_for_clr ? "clr" : "spectral";
  if (graph == "auto") graph = method == "clr" ? "adaptive" : "nearest";
  // Few points get few links, or every cluster would link to the next.
  if (links == 0)
    links = points > most_exact_points
                ? 20
                : static_cast<int>(std::clamp<int64_t>(points / std::max(clusters, 2) - 1, 1, 10));
  require(points >= links + 2, "{} neighbour(s) need at least {} clients, and there are {}", links, links + 2, points);
  require(2 * int64_t{clusters} <= points && clusters <= most_clusters,
          "{} clusters are too many for {} clients (is the label column the right one?)", clusters, points);
  require(method != "sgl" || points <= most_sgl_points,
          "sgl holds N x N matrices, and takes at most {} clients, not {}", most_sgl_points, points);
}

Neighbours find_neighbours(parallel::Team& team, const Points& points, const Options& options) {
  const bool wide = options.graph == "smooth";  // it chooses its edges among these
  const auto count = static_cast<int>(std::min<Index>(wide ? 3 * options.links : options.links + 1, points.size() - 1));
  if (options.approximate) return approximate_neighbours(team, points, count);
  return exact_neighbours(points, indices_in(team.share(points.size())), count);
}

Clustering cluster_points(parallel::Team& team, const Points& points, Neighbours neighbours, const Options& options) {
  const int wanted = options.clusters;
  require_distinct(points, wanted);
  Clustering result;
  const double unit = options.method == "sgl" ? usual_distance(team, points, neighbours, options.links) : 0;
  result.graph = first_graph(team, points, std::move(neighbours), options);
  if (options.method == "sgl") {
    result.graph =
        own_part(team, sgl(points, whole_graph(team, result.graph), unit, std::max(wanted, 1), options.sgl_beta));
  }
  if (wanted == 0) return result;
  if (options.method == "clr") result.graph = clr(team, result.graph, wanted);

  const Labelling parts = components(team, result.graph);
  result.groups = parts.count >= wanted ? merged(parts, points, wanted) : spectral(team, result.graph, wanted);
  if (parts.count > wanted)
    result.remarks.push_back(formatted("the graph has {} components, which were merged by distance", parts.count));
  if (parts.count < wanted && options.method == "clr") {
    result.remarks.push_back(
        formatted("clr reached only {} component(s), so spectral clustering cut its graph", parts.count));
  }
  if (options.method == "sgl") {  // a finite penalty leaves faint edges between the parts
    std::erase_if(result.graph.edges,
                  [&](const auto& edge) { return result.groups.labels[edge.from] != result.groups.labels[edge.to]; });
  }
  require(result.groups.count == wanted, "the graph tells only {} groups apart, not {}", result.groups.count, wanted);
  remark_on_tiny_clusters(result);
  return result;
}

}  // namespace graphveil::cluster
