#include "graphveil/cluster/cluster.hpp"

#include <algorithm>

#include "graphveil/cluster/learn.hpp"
#include "graphveil/cluster/methods.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::cluster {
namespace {

using namespace numeric;

constexpr int64_t most_exact_points = 30000;
constexpr int64_t most_points_for_clr = 5000;  // by default: beyond, it is slow and no better
constexpr int most_clusters = 1000;

/// Few points get few links, or every cluster would link to the next.
int links_for(int64_t points, int clusters, int usual) {
  return static_cast<int>(std::clamp<int64_t>(points / std::max(clusters, 2) - 1, 1, usual));
}

/// The mean squared distance to the last linked neighbour, or between all points where that is zero.
double usual_distance(parallel::Team& team, const Points& points, const Neighbours& neighbours, int links) {
  std::vector<double> own(neighbours.queries.size());
  for (size_t i = 0; i < own.size(); ++i) own[i] = neighbours.distances_of(i)[links - 1];
  const std::vector<double> all = team.gather(std::move(own));
  const double mean = Eigen::Map<const Vector>(all.data(), points.size()).mean();
  return mean > 0 ? mean : points.norms().mean();
}

Neighbours find_neighbours(parallel::Team& team, const Points& points, const Options& options, Clustering& result) {
  const bool wide = options.graph == "smooth";  // it chooses its edges among these
  const auto count = static_cast<int>(std::min<Index>(wide ? 3 * options.links : options.links + 1, points.size() - 1));
  const parallel::Range own = team.share(points.size());
  const Stopwatch watch;
  Neighbours found = options.approximate ? approximate_neighbours(team, points, count)
                                         : exact_neighbours(points, indices_in(own), count);
  result.search_seconds = watch.seconds();
  if (options.approximate)
    result.neighbour_recall = recall(team, points, found, own_sample(own, points.size(), usual_sample), options.links);
  return found;
}

WeightedGraph learn_graph(parallel::Team& team, const Points& points, const Options& options, Clustering& result) {
  const auto nodes = static_cast<int>(points.size());
  if (nodes < 3 || nodes == options.clusters) return {nodes, {}};
  const Neighbours neighbours = find_neighbours(team, points, options, result);
  WeightedGraph graph = options.graph == "smooth" ? smooth_graph(team, nodes, neighbours, options.links)
                                                  : (options.graph == "adaptive" ? adaptive_graph : nearest_graph)(
                                                        nodes, neighbours, options.links);
  if (options.method == "clr" && options.clusters > 0) return clr(team, graph, options.clusters);
  if (options.method != "sgl") return graph;
  const double unit = usual_distance(team, points, neighbours, options.links);
  return own_part(team, sgl(points, whole_graph(team, graph), unit, std::max(options.clusters, 1), options.sgl_beta));
}

Clustering cluster_distinct(parallel::Team& team, const Points& points, const Options& options) {
  const int wanted = options.clusters;
  Clustering result;
  result.graph = learn_graph(team, points, options, result);
  if (wanted == 0) return result;
  const Labelling parts = components(team, result.graph);
  result.groups = parts.count >= wanted ? merged(parts, points, wanted) : spectral(team, result.graph, wanted);
  require(result.groups.count == wanted, "the graph tells only {} groups apart, not {}", result.groups.count, wanted);
  if (parts.count > wanted) {
    result.remarks.push_back(formatted("the graph has {} components, which were merged by distance", parts.count));
  } else if (parts.count < wanted && options.method == "clr") {
    result.remarks.push_back(
        formatted("clr reached only {} component(s), so spectral clustering cut its graph", parts.count));
  }
  if (options.method == "sgl") {  // a finite penalty leaves faint edges between the parts
    std::erase_if(result.graph.edges,
                  [&](const auto& edge) { return result.groups.labels[edge.from] != result.groups.labels[edge.to]; });
  }
  return result;
}

/// From the `distinct` points to all.
void restore_copies(parallel::Range own, const std::vector<int>& originals, const std::vector<int>& distinct,
                    Clustering& result) {
  WeightedGraph& graph = result.graph;
  graph.nodes = static_cast<int>(originals.size());
  graph.cells.clear();
  for (auto& edge : graph.edges) edge = {distinct[edge.from], distinct[edge.to], edge.weight};
  for (const int point : indices_in(own)) {
    if (originals[point] != point) graph.edges.push_back({point, originals[point], 1});
  }
  if (result.groups.count == 0) return;
  result.groups.labels = [&] {
    std::vector<int> labels = Labelling::of(originals).labels;  // each point's place in `distinct`
    for (int& label : labels) label = result.groups.labels[label];
    return labels;
  }();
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
      {"neighbours", 0, "that each client links to; 0 takes 10, 20 above 30,000 clients, and fewer in a tiny table", 0,
       1000},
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
  if (links == 0) links = links_for(points, clusters, points > most_exact_points ? 20 : 10);
  require(points >= links + 2, "{} neighbour(s) need at least {} clients, and there are {}", links, links + 2, points);
  require(2 * int64_t{clusters} <= points && clusters <= most_clusters, "{} clusters are too many for {} clients{}",
          clusters, points, clusters == classes ? " (is the label column the right one?)" : "");
  require(method != "sgl" || points <= most_sgl_points,
          "sgl holds N x N matrices, and takes at most {} clients, not {}", most_sgl_points, points);
}

Clustering cluster_points(parallel::Team& team, const Points& points, Options options) {
  const std::vector<int> originals = points.originals();
  std::vector<int> distinct = indices_in({0, points.size()});
  std::erase_if(distinct, [&](int point) { return originals[point] != point; });
  require(std::ssize(distinct) >= options.clusters,
          "{} clusters cannot be made: the distances tell only {} of the {} rows apart", options.clusters,
          distinct.size(), points.size());
  Clustering result;
  if (std::ssize(distinct) == points.size()) {
    result = cluster_distinct(team, points, options);
  } else {
    if (options.links > std::ssize(distinct) / 2)
      options.links = links_for(std::ssize(distinct), options.clusters, options.links);
    result = cluster_distinct(team, points.subset(distinct), options);
    restore_copies(team.share(points.size()), originals, distinct, result);
  }
  if (options.clusters > 0) remark_on_tiny_clusters(result);
  return result;
}

}  // namespace graphveil::cluster
