#include <unistd.h>

#include <fstream>

#include "graphveil/core/error.hpp"
#include "graphveil/graph/tu.hpp"

namespace graphveil {
namespace {

namespace fs = std::filesystem;

template <class Number>
void write_rows(std::ostream& out, const std::vector<Number>& values, size_t columns) {
  for (size_t i = 0; i < values.size(); ++i) out << formatted("{}{}", values[i], (i + 1) % columns == 0 ? "\n" : ", ");
}

void write_files(const GraphSet& set, const fs::path& stem) {
  const auto write = [&](std::string_view part, const auto& write_graph) {
    const std::string path = formatted("{}_{}.txt", stem.string(), part);
    std::ofstream out(path);
    for (const Graph& graph : set.graphs) write_graph(out, graph);
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  };
  int64_t first = 1;
  write("A", [&](std::ostream& out, const Graph& graph) {
    for (int node = 0; node < graph.nodes(); ++node) {
      for (const int other : graph.around(node)) out << first + node << ", " << first + other << '\n';
    }
    first += graph.nodes();
  });
  int number = 0;
  write("graph_indicator",
        [&](std::ostream& out, const Graph& graph) { write_rows(out, std::vector(graph.nodes(), ++number), 1); });
  write("graph_labels", [&](std::ostream& out, const Graph& graph) { out << set.class_values[graph.label] << '\n'; });
  if (set.tag_columns > 0) {
    write("node_labels", [&](std::ostream& out, const Graph& graph) { write_rows(out, graph.tags, set.tag_columns); });
  }
  if (set.attribute_columns > 0) {
    write("node_attributes",
          [&](std::ostream& out, const Graph& graph) { write_rows(out, graph.attributes, set.attribute_columns); });
  }
}

}  // namespace

void write_tu(const GraphSet& set, const fs::path& folder) {
  const fs::path target = fs::weakly_canonical(fs::absolute(folder) / "x").parent_path();
  require(!fs::exists(target), "{} exists already, and is left as it is", folder.string());
  const fs::path draft = formatted("{}.{}.part", target.string(), getpid());
  fs::create_directories(draft);
  try {
    write_files(set, draft / target.filename());
    fs::rename(draft, target);
  } catch (...) {
    fs::remove_all(draft);
    throw;
  }
}

}  // namespace graphveil
