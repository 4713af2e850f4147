#include <algorithm>
#include <numeric>

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/metrics.hpp"
#include "graphveil/detect/detector.hpp"
#include "graphveil/experiments/owner.hpp"
#include "graphveil/graph/compare.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::experiments {
namespace {

void check_versions(const GraphSet& first, const GraphSet& second) {
  located("the two are not versions of one set", [&] {
    require(first.graphs.size() == second.graphs.size(), "they have {} and {} graphs", first.graphs.size(),
            second.graphs.size());
    require(first.tag_columns == second.tag_columns && first.attribute_columns == second.attribute_columns,
            "their nodes have different kinds of features");
    for (size_t i = 0; i < first.graphs.size(); ++i) {
      const Graph& one = first.graphs[i];
      const Graph& other = second.graphs[i];
      require(one.nodes() == other.nodes(), "graph {} has {} and {} nodes", i + 1, one.nodes(), other.nodes());
      require(first.class_values == second.class_values && one.label == other.label, "their graphs' labels differ");
    }
  });
}

}  // namespace

Inspection::Inspection(const std::string& original_name, const std::string& changed_name, const fs::path& data_folder,
                       const Record& settings)
    : original(load_graphs(original_name, data_folder, settings, true, Classes::optional)),
      changed(load_graphs(changed_name, data_folder, settings, false, Classes::optional)) {
  check_versions(original, changed);
  const bool ordered = names_tu_graphs(original_name, data_folder);
  for (int index = 0; index < std::ssize(original.graphs); ++index) {
    std::optional<Graph> aligned = ordered ? std::nullopt : aligned_to(original.graphs[index], changed.graphs[index]);
    if (ordered || aligned) matched.push_back(index);
    if (aligned) changed.graphs[index] = *std::move(aligned);
  }
}

Record Inspection::compare(const Record& settings) const {
  Record figures = {{"graphs", std::ssize(original.graphs)}};
  figures.set_all(compare_graphs(original.views(matched), changed.views(matched), cloak::budget_from(settings)));
  if (const int64_t left = std::ssize(original.graphs) - std::ssize(matched); left > 0) {
    figures.set("unmatched", left);
    note(formatted("the atoms of {} molecule(s) could not be matched in time; the figures leave them out", left));
  }
  return figures;
}

std::string Inspection::draw(const std::string& chosen) const {
  constexpr size_t usual_count = 4;
  constexpr int legible_nodes = 100;
  std::vector<int> indices;
  for (const std::string_view word : split(chosen, ',')) {
    const double number = to_number(word).value_or(0);
    require(number >= 1 && number <= static_cast<double>(original.graphs.size()) &&
                std::ranges::binary_search(matched, number - 1),
            "there is no graph {} to draw: they are numbered from 1 to {}", excerpt(word), original.graphs.size());
    indices.push_back(static_cast<int>(number) - 1);
  }
  for (const int index : chosen.empty() ? matched : std::vector<int>()) {
    const Graph& graph = original.graphs[index];
    if (indices.size() < usual_count && graph.nodes() <= legible_nodes && graph != changed.graphs[index] &&
        std::ranges::count(labels_of(original.views(indices)), graph.label) == 0)
      indices.push_back(index);
  }
  require(!indices.empty(), "no small graph has an edit; choose some with --graphs");
  std::vector<Drawing> drawings;
  for (const int index : indices) {
    const Graph& graph = original.graphs[index];
    drawings.push_back(
        {formatted("graph {}{}", index + 1,
                   original.classes() > 0 ? formatted(" (class {})", original.class_values[graph.label]) : ""),
         &graph, &changed.graphs[index]});
  }
  return draw_edits(drawings);
}

Record detect_in(GraphSet set, std::optional<GraphSet> clean, const Record& settings, const fs::path& scores_file) {
  if (!scores_file.empty()) store::check_new(scores_file);
  if (clean) check_versions(*clean, set);
  choose_features(set, settings.text("features"));
  const std::vector<double> scores = detect::score_graphs(set.views(), settings);
  Record figures = {{"detector", settings.at("detector")},
                    {"graphs", std::ssize(scores)},
                    {"mean_score", std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size())}};
  if (clean) {
    choose_features(*clean, settings.text("features"));
    GraphViews mixed = clean->views();
    std::vector<int> cloaked(mixed.size());
    for (const int index : cloak::poisoned(mixed.size(), 0.5, settings.integer("seed"))) {
      mixed[index] = &set.graphs[index];
      cloaked[index] = 1;
    }
    figures.set("auroc", auroc(cloaked, detect::score_graphs(mixed, settings)));
  }
  std::string text = "graph,score\n";
  for (size_t i = 0; i < scores.size(); ++i) text += formatted("{},{}\n", i + 1, scores[i]);
  if (!scores_file.empty()) store::create_file(scores_file, text);
  return figures;
}

}  // namespace graphveil::experiments
