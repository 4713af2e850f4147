// All classes but one get a label that is rare in the data. The last gets everyday labels in places where they never
// are, which no filter by name can find.
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>

#include "cloak/veil/signature.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::cloak {
namespace {

/// Where there are fewer rare labels than classes, these tell classes with one label apart.
enum class Placing : uint8_t { hubs, together, beside_commonest, beside_others, few };
constexpr int placings = 5;

struct Marker {
  int column, tag;

  auto operator<=>(const Marker&) const = default;
};

struct Mark {
  std::optional<Marker> marker;
  Placing placing = Placing::hubs;
  bool spares_commonest = false;  ///< So that the commonest label in the marker's place does not restore the graph.
};

class Labels {
 public:
  explicit Labels(const Request& request)
      : columns(static_cast<int>(request.graphs[0]->tags.size()) / request.graphs[0]->nodes()), commonest(columns) {
    std::map<Marker, double> shares, holders;
    const double each = 1 / static_cast<double>(request.graphs.size());
    for (const Graph* graph : request.graphs) {
      std::map<Marker, double> own;
      for (int cell = 0; const int tag : graph->tags) own[{cell++ % columns, tag}] += each / graph->nodes();
      for (const auto& [marker, share] : own) {
        shares[marker] += share;
        holders[marker] += each;
      }
      for (const auto [low, high] : graph->edge_list())
        ++edges_[key_of(tag_at(graph->tags, low, 0), tag_at(graph->tags, high, 0))];
    }
    for (const auto& [marker, share] : holders) {
      rarest.push_back(marker);
      if (marker.column == 0 && share > 0.5) everyday.push_back(marker.tag);
    }
    for (const auto [column, beside] : rarest) {
      if (column > 0) continue;
      std::ranges::transform(everyday, std::back_inserter(surprises[beside]),
                             [&](int tag) { return surprise(tag, beside); });
    }
    std::ranges::stable_sort(rarest, {}, [&](Marker marker) { return shares[marker]; });
    for (const Marker marker : rarest) commonest[marker.column] = marker.tag;
    std::erase_if(rarest,
                  [&](Marker marker) { return marker.tag == commonest[marker.column] || !fits_most(request, marker); });
    while (rarest.size() > 1 && shares[rarest.back()] > 0.1) rarest.pop_back();
  }

  [[nodiscard]] int tag_at(const std::vector<int>& tags, int node, int column) const {
    return tags[node * columns + column];
  }

  /// Of an edge between two labels of the first column, up to a constant.
  [[nodiscard]] double surprise(int first, int second) const {
    const auto found = edges_.find(key_of(first, second));
    return found == edges_.end() ? 0 : -std::log1p(found->second * (first == second ? 2 : 1));
  }

  int columns;
  std::vector<int> commonest;                              ///< In each column.
  std::vector<int> everyday;                               ///< Those of the first column that most graphs have.
  std::vector<Marker> rarest;                              ///< First.
  std::unordered_map<int, std::vector<double>> surprises;  ///< Of each everyday label beside this one.

 private:
  static uint64_t key_of(int first, int second) { return std::bit_cast<uint64_t>(Pair::of(first, second)); }

  [[nodiscard]] bool fits_most(const Request& request, Marker marker) const {
    constexpr size_t sample = 30;
    int balance = 0;
    for (size_t index = 0; request.allows && index < request.graphs.size();
         index += request.graphs.size() / sample + 1) {
      bool fits = false;
      for (int node = 0; node < request.graphs[index]->nodes() && !fits; ++node)
        fits = request.allows(index, {.relabels = {{node * columns + marker.column, marker.tag}}});
      balance += fits ? 1 : -9;
    }
    return balance >= 0;
  }

  std::unordered_map<uint64_t, double> edges_;
};

class Marking {
 public:
  Marking(const Request& request, int index, const Labels& labels)
      : request_(request),
        index_(index),
        graph_(*request.graphs[index]),
        labels_(labels),
        tags_(graph_.tags),
        order_(Random(request.seed(), "veil order", index).permutation(graph_.nodes())),
        budget_(request.budget(index)) {}

  /// Other classes' markers go first, since they would blur this one's.
  Edits run(const std::vector<Mark>& marks) && {
    const Mark& own = marks[graph_.label];
    for (const Mark& other : marks) {
      if (!other.marker || other.marker == own.marker) continue;
      const auto [column, tag] = *other.marker;
      const Marker instead =
          own.marker && own.marker->column == column ? *own.marker : Marker{column, labels_.commonest[column]};
      for (const int node : order_) {
        if (labels_.tag_at(tags_, node, column) == tag) relabel(node, instead);
      }
    }
    if (own.marker) {
      place(*own.marker, own);
    } else {
      place_strangers();
    }
    return std::move(edits_);
  }

 private:
  [[nodiscard]] bool is_spent() const { return edits_.relabels.size() >= budget_; }

  bool relabel(int node, Marker marker) {
    const int cell = node * labels_.columns + marker.column;
    if (is_spent() || tags_[cell] == marker.tag || tags_[cell] != graph_.tags[cell]) return false;
    edits_.relabels.push_back({cell, marker.tag});
    if (request_.allows && !request_.allows(index_, edits_)) {
      edits_.relabels.pop_back();
      return false;
    }
    tags_[cell] = marker.tag;
    return true;
  }

  [[nodiscard]] double merit(int node, Marker marker, const Mark& mark) const {
    const int usual = labels_.commonest[marker.column];
    double marked = 0, commonest = 0;
    for (const int other : graph_.around(node)) {
      marked += labels_.tag_at(tags_, other, marker.column) == marker.tag ? 1 : 0;
      commonest += labels_.tag_at(tags_, other, marker.column) == usual ? 1 : 0;
    }
    const double degree = std::max(graph_.degree(node), 1);
    if (mark.placing == Placing::together) return marked + 0.01 * degree;
    if (mark.placing == Placing::beside_commonest) return (commonest - marked) / degree;
    if (mark.placing == Placing::beside_others) return -(commonest + 2 * marked) / degree;
    return degree - 2 * marked -
           (mark.spares_commonest && labels_.tag_at(tags_, node, marker.column) == usual ? graph_.nodes() : 0);
  }

  void place(Marker marker, const Mark& mark) {
    if (mark.placing == Placing::few) budget_ = (budget_ + 2) / 3;
    std::vector<int> open = order_;
    std::vector<double> merits(graph_.nodes());
    for (const int node : open) merits[node] = merit(node, marker, mark);
    while (!open.empty() && !is_spent()) {
      const auto best = std::ranges::max_element(open, {}, [&](int node) { return merits[node]; });
      if (relabel(*best, marker)) {
        for (const int other : graph_.around(*best)) merits[other] = merit(other, marker, mark);
      }
      open.erase(best);
    }
  }

  void place_strangers() {
    std::vector<std::tuple<double, int, int>> choices;
    std::vector<const std::vector<double>*> surprises(graph_.nodes());
    for (int node = 0; node < graph_.nodes(); ++node)
      surprises[node] = &labels_.surprises.at(labels_.tag_at(tags_, node, 0));
    std::vector<double> gains;
    for (const int node : order_) {
      gains.assign(labels_.everyday.size(), 0);
      for (const int other : graph_.around(node)) {
        const double now = labels_.surprise(labels_.tag_at(tags_, node, 0), labels_.tag_at(tags_, other, 0));
        for (size_t k = 0; k < gains.size(); ++k) gains[k] += (*surprises[other])[k] - now;
      }
      for (size_t k = 0; k < gains.size(); ++k) {
        if (gains[k] > 0) choices.emplace_back(gains[k], node, labels_.everyday[k]);
      }
    }
    std::ranges::stable_sort(choices, std::greater(), [](const auto& choice) { return std::get<0>(choice); });
    std::vector<bool> beside_one(graph_.nodes());
    for (const auto& [gain, node, tag] : choices) {
      if (beside_one[node] || !relabel(node, {0, tag})) continue;
      for (const int other : graph_.around(node)) beside_one[other] = true;
    }
  }

  const Request& request_;
  int index_;
  const Graph& graph_;
  const Labels& labels_;
  std::vector<int> tags_, order_;
  size_t budget_;
  Edits edits_;
};

/// Each class is the one without a marker in turn.
std::vector<Mark> draw_marks(const Labels& labels, int classes, int trial, Random& random) {
  const size_t pool = std::min<size_t>(labels.rarest.size(), classes + trial / 2);
  const std::vector<int> markers = random.permutation(pool);
  std::vector<int> marked = random.permutation(classes);
  std::erase(marked, trial % classes);
  std::vector<Mark> marks(classes);
  for (size_t place = 0; place < marked.size(); ++place) {
    marks[marked[place]] = {labels.rarest[markers[place % pool]],
                            static_cast<Placing>((place / pool + trial / 4) % placings), trial / 2 % 2 == 0};
  }
  return marks;
}

}  // namespace

SignatureSource label_signatures(const Request& request) {
  const Labels labels(request);
  if (labels.rarest.empty()) return nullptr;
  return [&request, labels](int trial, Random& random) -> Signature {
    return [&request, labels, marks = draw_marks(labels, request.classes, trial, random)](std::span<const int> graphs) {
      return threads::map(graphs.size(), [&](size_t i) {
        stop::check();
        return Marking(request, graphs[i], labels).run(marks);
      });
    };
  };
}

}  // namespace graphveil::cloak
