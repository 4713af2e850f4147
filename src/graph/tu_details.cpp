#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>

#include "graphveil/core/random.hpp"
#include "graphveil/graph/edits.hpp"
#include "graphveil/graph/tu.hpp"

namespace graphveil {
namespace {

using Arc = TuDetails::Arc;

/// How a column's values are written, so that a new one does not stand out: as multiples of some step, with so many
/// significant digits, or in single precision.
class Precision {
 public:
  void see(double value) {
    single_ = single_ && static_cast<float>(value) == value;
    for (; scale_ < finest && std::round(value * scale_) / scale_ != value; scale_ *= 10)
      step_ = std::min(10 * step_, largest);
    step_ = std::gcd(
        step_, static_cast<int64_t>(std::min(std::abs(std::round(value * scale_)), static_cast<double>(largest))));
    while (digits_ < std::numeric_limits<double>::digits10 && rounded(value) != value) ++digits_;
  }

  /// By at most `way`.
  [[nodiscard]] double moved(double value, double way) const {
    const auto step = static_cast<double>(std::max<int64_t>(step_, 1));
    double result =
        scale_ < finest ? (std::round(value * scale_) + step * std::trunc(way * scale_ / step)) / scale_ : value + way;
    if (digits_ == std::numeric_limits<double>::digits10) return single_ ? static_cast<float>(result) : result;
    result = rounded(result);
    return std::abs(result - value) <= std::abs(way) ? result : value;
  }

 private:
  static constexpr double finest = 1e12;
  static constexpr int64_t largest = 100'000'000'000'000'003;

  [[nodiscard]] double rounded(double value) const {
    std::array<char, 32> text{};
    std::from_chars(text.begin(),
                    std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits_).ptr, value);
    return value;
  }

  double scale_ = 1;
  int64_t step_ = 0;  ///< In units of 1 / `scale_`.
  int digits_ = 1;
  bool single_ = true;
};

std::vector<Precision> precisions_of(std::span<const Rows> all) {
  std::vector<Precision> precisions(all[0].columns);
  for (const Rows& rows : all) {
    for (size_t i = 0; i < rows.values.size(); ++i) precisions[i % rows.columns].see(rows.values[i]);
  }
  return precisions;
}

/// Gives new edges the lines of old ones.
class Donors {
 public:
  Donors(const GraphSet& set, TuDetails& details, int64_t seed)
      : set_(set),
        details_(details),
        random_(seed, "new edges"),
        precisions_(precisions_of({&details.edge_attributes, 1})) {
    // Edges that are all listed by rising or by falling number have no direction of their own.
    const auto any_arc = [&](const auto& order) {
      return std::ranges::any_of(details.arcs | std::views::join,
                                 [&](const Arc& arc) { return order(arc.from, arc.to); });
    };
    by_label_ = any_arc(std::less()) && any_arc(std::greater());
    constexpr size_t kept = 2000;  // of each kind, by reservoir sampling
    std::map<Kind, size_t> seen;
    for (size_t graph = 0; graph < set.graphs.size(); ++graph) {
      const std::vector<Pair> edges = set.graphs[graph].edge_list();
      const size_t stride = edges.size() / 50 + 1;
      for (size_t i = graph % stride; i < edges.size(); i += stride) {
        for (const Kind& kind : {kind_of(set.graphs[graph], edges[i]), Kind{}}) {
          const size_t place = ++seen[kind] <= kept ? seen[kind] - 1 : random_.below(seen[kind]);
          if (place == pools_[kind].size() && place < kept) pools_[kind].emplace_back();
          if (place < kept) pools_[kind][place] = lines_of(graph, edges[i]);
        }
      }
    }
    const Rows& values = details.edge_attributes;
    for (size_t column = 0; column < values.columns; ++column) {
      constexpr size_t most_categories = 32;
      std::set<double> distinct;
      for (size_t row = 0; row < values.size() && distinct.size() <= most_categories; ++row)
        distinct.insert(values[row][column]);
      if (distinct.size() > std::min(most_categories, values.size() / 4)) continuous_.push_back(column);
    }
  }

  void connect(const Graph& graph, Pair pair, std::vector<Arc>& arcs) {
    const auto alike = pools_.find(kind_of(graph, pair));
    const auto& pool = alike != pools_.end() ? alike->second : pools_[Kind{}];
    const std::vector<Arc> plain = {{0, 1, 0}, {1, 0, 0}};  // for a set that has self loops only
    const std::vector<Arc>& lines = pool.empty() ? plain : pool[random_.below(pool.size())];
    const int target = pool.empty() ? 0 : pools_[Kind{}][random_.below(pools_[Kind{}].size())][0].row;
    const double way = random_.uniform() / 4;
    for (const Arc& line : lines) {
      const int row = continuous_.empty() ? line.row : blend(line.row, target, way);
      arcs.push_back((line.from == 0) == (first_end(graph, pair) == pair.low) ? Arc{pair.low, pair.high, row}
                                                                              : Arc{pair.high, pair.low, row});
    }
  }

 private:
  using Kind = std::optional<Pair>;  // the first labels of both ends

  [[nodiscard]] Kind kind_of(const Graph& graph, Pair pair) const {
    const size_t step = set_.tag_columns;
    return step == 0 ? Pair{} : Pair::of(graph.tags[pair.low * step], graph.tags[pair.high * step]);
  }

  /// The one with the lower label, or else number.
  [[nodiscard]] int first_end(const Graph& graph, Pair pair) const {
    const size_t step = set_.tag_columns;
    return step > 0 && by_label_ && graph.tags[pair.high * step] < graph.tags[pair.low * step] ? pair.high : pair.low;
  }

  /// With 0 for the first end and 1 for the other.
  [[nodiscard]] std::vector<Arc> lines_of(size_t graph, Pair pair) const {
    std::vector<Arc> lines;
    for (const auto& ends : {std::pair(pair.low, pair.high), std::pair(pair.high, pair.low)}) {
      const auto found = std::ranges::equal_range(details_.arcs[graph], ends, {},
                                                  [](const Arc& arc) { return std::pair(arc.from, arc.to); });
      lines.insert(lines.end(), found.begin(), found.end());
    }
    for (Arc& line : lines)
      line = line.from == first_end(set_.graphs[graph], pair) ? Arc{0, 1, line.row} : Arc{1, 0, line.row};
    return lines;
  }

  /// A new row, part of the `way` to another. A copy of a measured value would stand out as its twin.
  int blend(int row, int target, double way) {
    for (Rows* rows : {&details_.edge_labels, &details_.edge_attributes}) {
      const std::vector<double> copy((*rows)[row].begin(), (*rows)[row].end());
      rows->values.insert(rows->values.end(), copy.begin(), copy.end());
    }
    Rows& rows = details_.edge_attributes;
    const size_t fresh = rows.size() - 1;
    for (const size_t column : continuous_) {
      rows.values[fresh * rows.columns + column] =
          precisions_[column].moved(rows[row][column], way * (rows[target][column] - rows[row][column]));
    }
    return static_cast<int>(fresh);
  }

  const GraphSet& set_;
  TuDetails& details_;
  Random random_;
  std::vector<Precision> precisions_;
  bool by_label_;
  std::vector<size_t> continuous_;
  std::map<Kind, std::vector<std::vector<Arc>>> pools_;
};

}  // namespace

void TuDetails::tidy() {
  const auto order = [&](const Arc& first, const Arc& second) -> std::partial_ordering {
    if (first.from != second.from || first.to != second.to)
      return std::pair(first.from, first.to) <=> std::pair(second.from, second.to);
    for (const Rows* rows : {&edge_labels, &edge_attributes}) {
      const auto left = (*rows)[first.row];
      const auto right = (*rows)[second.row];
      if (const auto [a, b] = std::ranges::mismatch(left, right); a != left.end()) return *a <=> *b;
    }
    return std::partial_ordering::equivalent;
  };
  const auto before = [&](const Arc& first, const Arc& second) { return order(first, second) < 0; };
  for (std::vector<Arc>& own : arcs) {
    if (!std::ranges::is_sorted(own, before)) std::ranges::sort(own, before);
    own.erase(std::ranges::unique(own, [&](const Arc& a, const Arc& b) { return order(a, b) == 0; }).begin(),
              own.end());
  }
}

void carry_edits(const GraphSet& original, const GraphSet& changed, int64_t seed, TuDetails& details) {
  Donors donors(original, details, seed);
  const std::vector<Precision> precisions = precisions_of(details.node_attributes);
  for (size_t index = 0; index < original.graphs.size(); ++index) {
    const Graph& before = original.graphs[index];
    const Graph& after = changed.graphs[index];
    const std::vector<Pair> flips = flips_between(before, after);
    std::erase_if(details.arcs[index], [&](const Arc& arc) { return std::ranges::binary_search(flips, arc.pair()); });
    for (const Pair pair : flips) {
      if (after.has_edge(pair)) donors.connect(after, pair, details.arcs[index]);
    }
    std::vector<double>& values = details.node_attributes[index].values;
    for (size_t i = 0; i < values.size(); ++i) {
      if (after.attributes[i] != before.attributes[i])
        values[i] = precisions[i % precisions.size()].moved(values[i], after.attributes[i] - before.attributes[i]);
    }
  }
  details.tidy();
}

}  // namespace graphveil
