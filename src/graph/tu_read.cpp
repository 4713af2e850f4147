#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "graphveil/core/error.hpp"
#include "graphveil/graph/tu.hpp"

namespace graphveil {
namespace {

bool is_separator(char letter) {
  return letter == ',' || letter == ' ' || letter == '\t' || letter == '\r' || letter == ';' || letter == '"';
}

/// For what from_chars does not take whole: "+1", or a label that was saved as "1.0".
template <class Number>
Number parse_slowly(std::string_view word) {
  const std::optional<double> number = to_number(word);
  if (!number) refuse("{} is not a finite number", excerpt(word));
  require(std::abs(*number) <= static_cast<double>(std::numeric_limits<Number>::max()), "{} is too large", word);
  require(std::is_floating_point_v<Number> || *number == std::floor(*number), "{} is not a whole number", word);
  return static_cast<Number>(*number);
}

template <class Number>
void parse_line(std::string_view line, std::vector<Number>& row) {
  row.clear();
  const char* const end = line.data() + line.size();
  for (const char* start = line.data(); (start = std::find_if_not(start, end, is_separator)) != end;) {
    Number number{};
    auto [next, error] = std::from_chars(start, end, number);
    if (error != std::errc{} || (next != end && !is_separator(*next)) || !std::isfinite(number)) {
      next = std::find_if(start, end, is_separator);
      number = parse_slowly<Number>({start, next});
    }
    row.push_back(number);
    start = next;
  }
}

/// Calls `use` with the numbers of each line that has any. `columns` = 0 takes the count from the first line.
/// Returns the number of columns.
template <class Number>
int for_each_row(const BlockFile& file, size_t columns, const auto& use) {
  constexpr size_t longest_line = size_t{1} << 24;
  int64_t number = 0;
  std::vector<Number> row;
  const auto take = [&](std::string_view line) {
    if (++number == 1) {
      if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
      if (line.find('\0') != std::string_view::npos) refuse("this is not UTF-8 text (was it saved as UTF-16?)");
    }
    try {
      parse_line(line, row);
      if (row.empty()) return;
      if (columns == 0) columns = row.size();
      if (row.size() != columns) refuse("expected {} values, found {}", columns, row.size());
      use(std::span<const Number>(row));
    } catch (const InputError& error) {
      refuse("line {}: {}", number, error.what());
    }
  };
  located(file.name, [&] {
    std::string carried;
    char line_end = '\0';
    file.read([&](std::string_view block) {
      if (line_end == '\0')
        line_end = block.find('\n') == std::string_view::npos && block.find('\r') < block.size() - 1 ? '\r' : '\n';
      for (size_t end = 0; (end = block.find(line_end)) != std::string_view::npos; block.remove_prefix(end + 1)) {
        take(carried.empty() ? block.substr(0, end) : std::string_view(carried.append(block.substr(0, end))));
        carried.clear();
      }
      carried.append(block);
      require(carried.size() <= longest_line, "line {} is longer than {} bytes", number + 1, longest_line);
    });
    take(carried);
  });
  return static_cast<int>(columns);
}

class TuParser {
 public:
  TuParser(std::span<const BlockFile> files, std::string_view origin, TuDetails* details)
      : files_(files), origin_(origin), details_(details) {}

  GraphSet parse() && {
    const BlockFile& edges = needed("A");
    require(find("graph_labels") != nullptr || find("graph_attributes") == nullptr,
            "{} has regression targets but no NAME_graph_labels.txt; graphveil works on classes only", origin_);
    read_labels(needed("graph_labels"));
    read_indicator(needed("graph_indicator"));
    set_.tag_columns =
        read_node_values<int>("node_labels", [&](int graph) -> auto& { return set_.graphs[graph].tags; });
    set_.attribute_columns =
        read_node_values<float>("node_attributes", [&](int graph) -> auto& { return set_.graphs[graph].attributes; });
    if (details_ != nullptr) details_->arcs.resize(sizes_.size());
    const int lines = read_edges(edges);
    if (details_ != nullptr) read_details(lines);
    return std::move(set_);
  }

 private:
  struct Place {
    int graph, node;
  };

  [[nodiscard]] const BlockFile* find(std::string_view part) const {
    const BlockFile* found = nullptr;
    const std::string suffix = lower(formatted("_{}.txt", part));
    for (const BlockFile& file : files_) {
      // macOS leaves a hidden twin of each file in its archives.
      if (!lower(file.name).ends_with(suffix) || file.name.find("/._") != std::string::npos) continue;
      if (found != nullptr) refuse("{} holds more than one data set: {} and {}", origin_, found->name, file.name);
      found = &file;
    }
    return found;
  }

  [[nodiscard]] const BlockFile& needed(std::string_view part) const {
    const BlockFile* file = find(part);
    if (file == nullptr) refuse("{} is not a TU data set for classification: it has no NAME_{}.txt", origin_, part);
    return *file;
  }

  void read_labels(const BlockFile& file) {
    std::vector<int> values;
    for_each_row<double>(file, 1, [&](auto row) {
      require(row[0] == std::floor(row[0]) && std::abs(row[0]) <= std::numeric_limits<int>::max(),
              "{} is not a whole number that names a class; graphveil does not work on regression targets", row[0]);
      values.push_back(static_cast<int>(row[0]));
    });
    require(!values.empty(), "{}: the file is empty", file.name);
    const std::set<int> distinct(values.begin(), values.end());
    set_.class_values.assign(distinct.begin(), distinct.end());
    set_.graphs.resize(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      set_.graphs[i].label =
          static_cast<int>(std::ranges::lower_bound(set_.class_values, values[i]) - set_.class_values.begin());
    }
  }

  void read_indicator(const BlockFile& file) {
    sizes_.resize(set_.graphs.size());
    for_each_row<int>(file, 1, [&](auto row) {
      require(row[0] >= 1 && row[0] <= std::ssize(sizes_), "graph {} does not exist: the labels name graphs 1 to {}",
              row[0], sizes_.size());
      places_.push_back({row[0] - 1, sizes_[row[0] - 1]++});
    });
    const auto empty = std::ranges::find(sizes_, 0);
    require(empty == sizes_.end(), "{}: graph {} has a label but no nodes", file.name, empty - sizes_.begin() + 1);
  }

  template <class Number>
  int read_node_values(std::string_view part, const auto& values_of) {
    const BlockFile* file = find(part);
    if (file == nullptr) return 0;
    size_t node = 0;
    const int columns = for_each_row<Number>(*file, 0, [&](auto row) {
      require(node < places_.size(), "more lines than the {} nodes of the graph indicator", places_.size());
      std::vector<Number>& target = values_of(places_[node++].graph);
      target.insert(target.end(), row.begin(), row.end());
    });
    require(node == places_.size(), "{}: {} lines, but the graph indicator has {} nodes", file->name, node,
            places_.size());
    return columns;
  }

  [[nodiscard]] Rows read_rows(std::string_view part, size_t lines, std::string_view things) const {
    Rows rows;
    const BlockFile* file = find(part);
    if (file == nullptr) return rows;
    rows.columns = for_each_row<double>(
        *file, 0, [&](auto row) { rows.values.insert(rows.values.end(), row.begin(), row.end()); });
    require(rows.size() == lines, "{}: {} lines, but there are {} {}", file->name, rows.size(), lines, things);
    return rows;
  }

  void read_details(int edge_lines) {
    details_->edge_labels = read_rows("edge_labels", edge_lines, "edge lines");
    details_->edge_attributes = read_rows("edge_attributes", edge_lines, "edge lines");
    details_->graph_attributes = read_rows("graph_attributes", sizes_.size(), "graphs");
    details_->node_attributes.assign(sizes_.size(), {static_cast<size_t>(set_.attribute_columns), {}});
    read_node_values<double>("node_attributes",
                             [&](int graph) -> auto& { return details_->node_attributes[graph].values; });
    details_->tidy();
  }

  /// Returns the number of lines.
  int read_edges(const BlockFile& file) {
    int lines = 0;
    std::vector<std::vector<Pair>> edges(sizes_.size());
    const auto place_of = [&](int node) {
      if (node < 1 || node > std::ssize(places_))
        refuse("node {} does not exist: nodes are 1 to {}", node, places_.size());
      return places_[node - 1];
    };
    // A graph is built as soon as the file leaves it, which keeps only its lines in memory. Lines for it may follow.
    std::vector<bool> built(sizes_.size());
    std::vector<Pair> run;
    int current = 0;
    const auto end_run = [&] {
      if (built[current]) edges[current].insert(edges[current].end(), run.begin(), run.end());
      if (!built[current]) set_.graphs[current].connect(sizes_[current], run);
      built[current] = true;
      run.clear();
    };
    for_each_row<int>(file, 2, [&](auto row) {
      const Place from = place_of(row[0]);
      const Place to = place_of(row[1]);
      if (from.graph != to.graph) {
        refuse("the edge from node {} to node {} joins graphs {} and {}", row[0], row[1], from.graph + 1, to.graph + 1);
      }
      if (from.graph != current) end_run();
      current = from.graph;
      run.push_back(Pair::of(from.node, to.node));
      if (details_ != nullptr) details_->arcs[from.graph].push_back({from.node, to.node, lines});
      ++lines;
    });
    require(lines > 0, "{}: the file is empty", file.name);
    end_run();
    for (size_t i = 0; i < edges.size(); ++i) {
      if (built[i] && edges[i].empty()) continue;
      std::ranges::copy(set_.graphs[i].edge_list(), std::back_inserter(edges[i]));
      set_.graphs[i].connect(sizes_[i], std::move(edges[i]));
    }
    return lines;
  }

  std::span<const BlockFile> files_;
  std::string_view origin_;
  TuDetails* details_;
  GraphSet set_;
  std::vector<int> sizes_;
  std::vector<Place> places_;
};

}  // namespace

GraphSet parse_tu(std::span<const BlockFile> files, std::string_view origin, TuDetails* details) {
  return TuParser(files, origin, details).parse();
}

}  // namespace graphveil
