#include "graphveil/experiments/ppda_output.hpp"

#include <algorithm>
#include <sstream>

#include "graphveil/core/error.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/results.hpp"

namespace graphveil::experiments {
namespace {

namespace fs = std::filesystem;
using store::Table;

std::string format_of(const fs::path& path) { return lower(path.extension().string()); }

void check_path(const fs::path& path, const std::vector<std::string>& formats) {
  if (path.empty()) return;
  require(std::ranges::count(formats, format_of(path)) > 0, "{} has to end in one of: {}", path.string(),
          join(formats, ", "));
  store::check_new(path);
}

void add_column(Table& table, const std::string& name, size_t rows, const auto& value_of) {
  store::Column& column = table.columns.emplace_back(name, decltype(value_of(0)){});
  for (size_t row = 0; row < rows; ++row) column.push(value_of(row));
}

Table node_table(const ppda::Learned& learned) {
  Table table{"nodes", {}};
  const std::vector<int>& labels = learned.clustering.groups.labels;
  add_column(table, "row", learned.rows.size(), [&](size_t i) { return learned.rows[i]; });
  if (!labels.empty()) add_column(table, "cluster", labels.size(), [&](size_t i) { return labels[i]; });
  return table;
}

Table embedding_table(const ppda::Learned& learned) {
  Table table = node_table(learned);
  const numeric::Points& points = learned.points;
  for (numeric::Index k = 0; k < points.coordinates().cols(); ++k) {
    add_column(table, formatted("x{}", k + 1), points.size(),
               [&](numeric::Index i) { return points.coordinates()(i, k); });
  }
  add_column(table, "spread", points.size(), [&](numeric::Index i) { return points.spread()(i); });
  return table;
}

Table edge_table(const cluster::WeightedGraph& graph, const std::vector<int>& rows) {
  Table table{"edges", {}};
  add_column(table, "source", graph.edges.size(), [&](size_t e) { return rows[graph.edges[e].from]; });
  add_column(table, "target", graph.edges.size(), [&](size_t e) { return rows[graph.edges[e].to]; });
  add_column(table, "weight", graph.edges.size(), [&](size_t e) { return graph.edges[e].weight; });
  return table;
}

std::string graphml(const cluster::WeightedGraph& graph, const ppda::Learned& learned) {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="node" attr.name="cluster" attr.type="int"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="undirected">
)";
  const std::vector<int>& labels = learned.clustering.groups.labels;
  for (size_t i = 0; i < learned.rows.size(); ++i) {
    text += formatted("<node id=\"{}\">{}</node>\n", learned.rows[i],
                      labels.empty() ? "" : formatted("<data key=\"c\">{}</data>", labels[i]));
  }
  for (const auto [from, to, weight] : graph.edges) {
    text += formatted("<edge source=\"{}\" target=\"{}\"><data key=\"w\">{}</data></edge>\n", learned.rows[from],
                      learned.rows[to], weight);
  }
  return text + "</graph>\n</graphml>\n";
}

/// A CSV file has room for the first table only.
void write_tables(const fs::path& path, std::span<const Table> tables) {
  if (format_of(path) == ".h5") {
    store::write_results(path, tables, {});
    return;
  }
  std::ostringstream text;
  store::write_csv(tables.first(1), text);
  store::replace_file(path, text.view());
}

}  // namespace

PpdaOutput::PpdaOutput(fs::path graph, fs::path embedding)
    : graph_(std::move(graph)), embedding_(std::move(embedding)) {
  check_path(graph_, {".csv", ".graphml", ".h5"});
  check_path(embedding_, {".csv", ".h5"});
  require(graph_.empty() || embedding_.empty() ||
              fs::weakly_canonical(fs::absolute(graph_)) != fs::weakly_canonical(fs::absolute(embedding_)),
          "the graph and the embedding need a file each");
}

void PpdaOutput::write(parallel::Team& team, const ppda::Learned& learned) const {
  const cluster::WeightedGraph graph =
      graph_.empty() ? cluster::WeightedGraph{} : cluster::whole_graph(team, learned.clustering.graph);
  if (team.rank() > 0) return;
  if (!embedding_.empty()) write_tables(embedding_, std::array{embedding_table(learned)});
  if (format_of(graph_) == ".graphml") {
    store::replace_file(graph_, graphml(graph, learned));
  } else if (!graph_.empty()) {
    write_tables(graph_, std::array{edge_table(graph, learned.rows), node_table(learned)});
  }
}

}  // namespace graphveil::experiments
