#include <unistd.h>

#include <array>
#include <charconv>
#include <fstream>

#include "graphveil/core/error.hpp"
#include "graphveil/graph/tu.hpp"

namespace graphveil {
namespace {

namespace fs = std::filesystem;

/// Numbers get the fewest digits that read back, and whole ones no exponent.
template <class Number>
void append_rows(std::string& text, std::span<const Number> values, size_t columns) {
  std::array<char, 32> digits{};
  for (size_t i = 0; i < values.size(); ++i) {
    const auto whole = static_cast<int64_t>(std::clamp<double>(values[i], -1e15, 1e15));
    const auto result = static_cast<Number>(whole) == values[i]
                            ? std::to_chars(digits.begin(), digits.end(), whole)
                            : std::to_chars(digits.begin(), digits.end(), values[i]);
    text.append(digits.data(), result.ptr).append((i + 1) % columns == 0 ? "\n" : ", ");
  }
}

class TuWriter {
 public:
  TuWriter(const GraphSet& set, const TuDetails* details, fs::path stem)
      : set_(set), details_(details), stem_(std::move(stem)) {}

  void write_all() const {
    write_edges();
    write("graph_indicator", [&](std::string& text, size_t graph) {
      append_rows<size_t>(text, std::vector(set_.graphs[graph].nodes(), graph + 1), 1);
    });
    write("graph_labels", [&](std::string& text, size_t graph) {
      append_rows<int>(text, std::array{set_.class_values[set_.graphs[graph].label]}, 1);
    });
    if (set_.tag_columns > 0) {
      write("node_labels", [&](std::string& text, size_t graph) {
        append_rows<int>(text, set_.graphs[graph].tags, set_.tag_columns);
      });
    }
    if (set_.attribute_columns > 0) {
      write("node_attributes", [&](std::string& text, size_t graph) {
        if (details_ == nullptr) append_rows<float>(text, set_.graphs[graph].attributes, set_.attribute_columns);
        if (details_ != nullptr)
          append_rows<double>(text, details_->node_attributes[graph].values, set_.attribute_columns);
      });
    }
    if (details_ == nullptr) return;
    write_edge_values("edge_labels", details_->edge_labels);
    write_edge_values("edge_attributes", details_->edge_attributes);
    if (const Rows& rows = details_->graph_attributes; rows.columns > 0)
      write("graph_attributes", [&](std::string& text, size_t graph) { append_rows(text, rows[graph], rows.columns); });
  }

 private:
  void write(std::string_view part, const std::function<void(std::string&, size_t)>& append_graph) const {
    const std::string path = formatted("{}_{}.txt", stem_.string(), part);
    std::ofstream out(path);
    std::string text;
    for (size_t graph = 0; graph < set_.graphs.size(); ++graph) {
      text.clear();
      append_graph(text, graph);
      out << text;
    }
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }

  void write_edges() const {
    int64_t first = 1;
    write("A", [&](std::string& text, size_t index) {
      const Graph& graph = set_.graphs[index];
      const auto put = [&](int from, int to) { append_rows<int64_t>(text, std::array{first + from, first + to}, 2); };
      if (details_ != nullptr) {
        for (const TuDetails::Arc& arc : details_->arcs[index]) put(arc.from, arc.to);
      } else {
        for (int node = 0; node < graph.nodes(); ++node) {
          for (const int other : graph.around(node)) put(node, other);
        }
      }
      first += graph.nodes();
    });
  }

  void write_edge_values(std::string_view part, const Rows& rows) const {
    if (rows.columns == 0) return;
    write(part, [&](std::string& text, size_t graph) {
      for (const TuDetails::Arc& arc : details_->arcs[graph]) append_rows(text, rows[arc.row], rows.columns);
    });
  }

  const GraphSet& set_;
  const TuDetails* details_;
  fs::path stem_;
};

}  // namespace

void write_tu(const GraphSet& set, const fs::path& folder, TuLayout layout, const TuDetails* details) {
  const fs::path target = fs::weakly_canonical(fs::absolute(folder) / "x").parent_path();
  require(!fs::exists(target), "{} exists already, and is left as it is", folder.string());
  const fs::path draft = target.parent_path() / formatted(".{}.{}.part", target.filename().string(), getpid());
  const fs::path inner = layout == TuLayout::raw ? draft / "raw" : draft;
  fs::create_directories(inner);
  try {
    TuWriter(set, details, inner / target.filename()).write_all();
    fs::rename(draft, target);
  } catch (...) {
    fs::remove_all(draft);
    throw;
  }
}

}  // namespace graphveil
