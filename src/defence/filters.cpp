// Defences that take out of the graphs what predicts the class too well. Test graphs get the same treatment.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "graphveil/core/linear.hpp"
#include "graphveil/defence/defence.hpp"

namespace graphveil::defence {
namespace {

Parameters purge_parameters() {
  return {{"purge_count", 0, "how many labels or motifs to remove; 0 takes two for each class", 0, 1e6}};
}

/// The items whose presence in a graph says most about its class, by mutual information.
template <class Item>
std::set<Item> most_telling(const gnn::VictimData& data, size_t count,
                            const std::function<std::vector<Item>(const Graph&)>& items_of) {
  std::vector<double> members(data.classes);
  std::map<Item, std::vector<double>> holders;
  const GraphViews graphs = data.seen();
  for (const Graph* graph : graphs) {
    ++members[graph->label];
    std::vector<Item> items = items_of(*graph);
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
    for (const Item& item : items) ++holders.try_emplace(item, data.classes).first->second[graph->label];
  }
  std::vector<std::pair<double, Item>> ranked;
  const auto all = static_cast<double>(graphs.size());
  const auto term = [&](double joint, double side, int label) {
    return joint > 0 ? joint * std::log(joint * all / (side * members[label])) : 0;
  };
  for (const auto& [item, with] : holders) {
    const double present = std::reduce(with.begin(), with.end());
    double information = 0;
    for (int label = 0; label < data.classes; ++label)
      information += term(with[label], present, label) + term(members[label] - with[label], all - present, label);
    if (information > 1e-9) ranked.emplace_back(-information, item);
  }
  std::ranges::sort(ranked);
  std::set<Item> chosen;
  for (size_t i = 0; i < std::min(count, ranked.size()); ++i) chosen.insert(ranked[i].second);
  return chosen;
}

size_t purge_count(const gnn::VictimData& data, const Record& settings) {
  return settings.count("purge_count") > 0 ? settings.count("purge_count") : 2 * data.classes;
}

/// A purged label or degree becomes the commonest one that is left, since a blank would mark the node as well.
Record purge_labels(const gnn::VictimData& data, const Record& settings) {
  const Encoding encoding = Encoding::fit(data.seen());
  if (encoding.columns() == 0) return gnn::train_victim(data, settings);
  // With few labels in all, half of them stay.
  const auto purged = most_telling<int>(data, std::min<size_t>(purge_count(data, settings), encoding.width / 2),
                                        [&](const Graph& graph) { return encoding.tokens(graph); });
  std::vector<int64_t> counts(encoding.width);
  for (const Graph* graph : data.train) {
    for (const int token : encoding.tokens(*graph)) counts[token] += purged.contains(token) ? 0 : 1;
  }
  return train_after(data, settings, [&](Graph& graph) {
    graph.tags = encoding.tokens(graph);
    for (size_t cell = 0; cell < graph.tags.size(); ++cell) {
      if (!purged.contains(graph.tags[cell])) continue;
      const auto start = encoding.starts.begin() + static_cast<int>(cell % encoding.columns());
      graph.tags[cell] =
          static_cast<int>(std::max_element(counts.begin() + start[0], counts.begin() + start[1]) - counts.begin());
    }
  });
}

/// An edge, by the labels or degrees of its ends and the number of triangles on it, up to 3.
using Motif = std::pair<Pair, int>;

std::vector<Motif> motifs_of(const Graph& graph) {
  constexpr int most_triangles = 3;
  const size_t columns = graph.tags.size() / graph.nodes();
  const auto kind = [&](int node) { return columns > 0 ? graph.tags[node * columns] : graph.degree(node); };
  std::vector<Motif> motifs;
  for (const auto [low, high] : graph.edge_list()) {
    int triangles = 0;
    for (const int third : graph.around(low)) {
      if (graph.has_edge(Pair::of(third, high)) && ++triangles == most_triangles) break;
    }
    motifs.emplace_back(Pair::of(kind(low), kind(high)), triangles);
  }
  return motifs;
}

Record purge_motifs(const gnn::VictimData& data, const Record& settings) {
  const auto purged = most_telling<Motif>(data, purge_count(data, settings), motifs_of);
  return train_after(data, settings, [&](Graph& graph) {
    const std::vector<Motif> motifs = motifs_of(graph);
    std::vector<Pair> kept;
    for (auto motif = motifs.begin(); const Pair edge : graph.edge_list()) {
      if (!purged.contains(*motif++)) kept.push_back(edge);
    }
    graph.connect(graph.nodes(), std::move(kept));
  });
}

void project_out(const std::vector<std::vector<float>>& basis, std::span<float> values) {
  for (const std::vector<float>& direction : basis) {
    const float along = std::inner_product(values.begin(), values.end(), direction.begin(), 0.0F);
    for (size_t i = 0; i < values.size(); ++i) values[i] -= along * direction[i];
  }
}

/// An orthonormal basis of the directions in which a linear model of each graph's mean features tells classes apart.
std::vector<std::vector<float>> probed_directions(const gnn::VictimData& data, const Encoding& encoding) {
  std::vector<SparseRow> means;
  for (const Graph* graph : data.train) {
    std::vector<float> sums(encoding.width);
    for (size_t i = 0; const float value : encoding.dense(*graph)) sums[i++ % sums.size()] += value;
    SparseRow& mean = means.emplace_back();
    for (int feature = 0; feature < encoding.width; ++feature) {
      if (sums[feature] != 0) mean.emplace_back(feature, sums[feature] / static_cast<float>(graph->nodes()));
    }
  }
  const LinearModel probe(means, labels_of(data.train), data.classes, 1e-4);
  std::vector<std::vector<float>> basis;
  // One-hot features sum to 1, so two directions have to stay for anything to vary.
  for (int label = 1; label < data.classes && std::ssize(basis) + 2 < encoding.width; ++label) {
    std::vector<float> direction(encoding.width);
    for (int feature = 0; feature < encoding.width; ++feature)
      direction[feature] = probe.weight(feature, label) - probe.weight(feature, 0);
    project_out(basis, direction);
    const float length = std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0F));
    for (float& value : direction) value /= length;
    if (length > 1e-4) basis.push_back(std::move(direction));
  }
  return basis;
}

Record project(const gnn::VictimData& data, const Record& settings) {
  const Encoding encoding = Encoding::fit(data.seen());
  const auto basis = probed_directions(data, encoding);
  return train_after(data, settings, [&](Graph& graph) {
    graph.attributes = encoding.dense(graph);
    graph.tags.clear();
    for (size_t first = 0; first < graph.attributes.size(); first += encoding.width)
      project_out(basis, std::span(graph.attributes).subspan(first, encoding.width));
  });
}

const bool registered = Defences::add("purge-labels", {purge_parameters, purge_labels}) &&
                        Defences::add("purge-motifs", {purge_parameters, purge_motifs}) &&
                        Defences::add("project", {no_parameters, project});

}  // namespace
}  // namespace graphveil::defence
