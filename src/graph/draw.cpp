#include <algorithm>
#include <cmath>
#include <complex>

#include "graphveil/core/error.hpp"
#include "graphveil/graph/compare.hpp"

namespace graphveil {
namespace {

using Point = std::complex<double>;

constexpr double panel = 360;
constexpr double margin = 30;
constexpr int most_nodes = 2000;
constexpr std::string_view added_style = R"(stroke="#d55e00" stroke-width="3")";
constexpr std::string_view removed_style = R"(stroke="#0072b2" stroke-width="3" stroke-dasharray="5 4")";

/// Fruchterman and Reingold's, with a pull to the middle for loose parts. In the unit square.
std::vector<Point> layout(int nodes, const std::vector<Pair>& edges) {
  constexpr int rounds = 300;
  std::vector<Point> places(nodes);
  for (int node = 0; node < nodes; ++node) places[node] = std::polar(std::sqrt(node + 0.5), 0.7 * node);
  for (int round = 0; round < rounds; ++round) {
    std::vector<Point> forces(nodes);
    for (int node = 0; node < nodes; ++node) {
      forces[node] = -0.1 * places[node];
      for (const Point& other : places)
        forces[node] += (places[node] - other) / (std::norm(places[node] - other) + 1e-9);
    }
    for (const auto [low, high] : edges) {
      const Point pull = (places[high] - places[low]) * std::abs(places[high] - places[low]);
      forces[low] += pull;
      forces[high] -= pull;
    }
    const double reach = std::sqrt(nodes) * std::pow(1 - static_cast<double>(round) / rounds, 2) / 2;
    for (int node = 0; node < nodes; ++node)
      places[node] += forces[node] * std::min(1.0, reach / (std::abs(forces[node]) + 1e-9));
  }
  const auto [left, right] = std::ranges::minmax(places, {}, [](Point point) { return point.real(); });
  const auto [top, bottom] = std::ranges::minmax(places, {}, [](Point point) { return point.imag(); });
  const Point middle((left + right).real() / 2, (top + bottom).imag() / 2);
  const double size = std::max({(right - left).real(), (bottom - top).imag(), 1e-9});
  for (Point& place : places) place = (place - middle) / size + Point(0.5, 0.5);
  return places;
}

/// `graph`, with what `other` lacks or has differently marked.
std::string draw_panel(const Graph& graph, const Graph& other, const std::vector<Point>& layout,
                       std::string_view style) {
  constexpr std::array colours = {"#bbbbbb", "#e69f00", "#56b4e9", "#009e73", "#f0e442",
                                  "#cc79a7", "#332288", "#882255", "#999933"};
  const auto place = [&](int node) { return Point(margin, margin + 10) + (panel - 2 * margin) * layout[node]; };
  std::string plain, marked;
  for (const Pair pair : graph.edge_list()) {
    const bool kept = other.has_edge(pair);
    (kept ? plain : marked) +=
        formatted("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", place(pair.low).real(), place(pair.low).imag(),
                  place(pair.high).real(), place(pair.high).imag(), kept ? "stroke=\"#aaa\"" : style);
  }
  const size_t columns = graph.tags.size() / graph.nodes();
  for (int node = 0; node < graph.nodes(); ++node) {
    const auto tags = std::span(graph.tags).subspan(node * columns, columns);
    const bool kept = std::ranges::equal(tags, std::span(other.tags).subspan(node * columns, columns));
    const std::string label = tags.empty() ? "" : formatted(", label {}", tags[0]);
    marked +=
        formatted("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" fill=\"{}\" {}><title>node {}{}</title></circle>\n",
                  place(node).real(), place(node).imag(), std::clamp(50 / std::sqrt(graph.nodes()), 2.0, 7.0),
                  colours[tags.empty() ? 0 : static_cast<unsigned>(tags[0]) % colours.size()],
                  kept ? "stroke=\"#555\"" : R"(stroke="#000" stroke-width="4")", node + 1, label);
  }
  return plain + marked;
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) result += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  return result;
}

}  // namespace

std::string draw_edits(std::span<const Drawing> drawings) {
  const double height = panel * static_cast<double>(drawings.size()) + margin;
  std::string svg = formatted(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" font-family=\"sans-serif\" "
      "font-size=\"14\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n<g transform=\"translate({2} {3})\">"
      "<path d=\"M0 -5h30\" {4}/><text x=\"36\">removed</text><path d=\"M130 -5h30\" {5}/><text x=\"166\">added</text>"
      "<circle cx=\"255\" cy=\"-5\" r=\"6\" fill=\"#fff\" stroke=\"#000\" stroke-width=\"4\"/><text "
      "x=\"270\">relabelled</text></g>\n",
      2 * panel, height, margin, height - 12, removed_style, added_style);
  for (double top = 0; const auto& [title, original, changed] : drawings) {
    require(original->nodes() <= most_nodes, "{} has {} nodes, and at most {} are drawn", title, original->nodes(),
            most_nodes);
    const std::vector<Point> places = layout(original->nodes(), original->edge_list());
    svg += formatted("<g transform=\"translate(0 {})\"><text x=\"{}\" y=\"22\">{}, before</text>\n{}</g>\n", top,
                     margin, escaped(title), draw_panel(*original, *changed, places, removed_style));
    svg +=
        formatted("<g transform=\"translate({} {})\"><text x=\"{}\" y=\"22\">after {} edit(s)</text>\n{}</g>\n", panel,
                  top, margin, count_edits(*original, *changed), draw_panel(*changed, *original, places, added_style));
    top += panel;
  }
  return svg + "</svg>\n";
}

}  // namespace graphveil
