#include "graphveil/io/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "graphveil/core/error.hpp"
#include "graphveil/io/archive.hpp"
#include "io/delimited.hpp"

namespace graphveil::io {
namespace {

enum class Role : uint8_t { feature, label, ignored, empty };

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, const ColumnChoice& choice)
      : file_(path), roles_(file_.width(), Role::feature) {
    find_header(choice);
    for (const std::string_view name : split(choice.ignore, ',')) roles_[column_called(name)] = Role::ignored;
    if (!choice.label.empty() || std::ranges::count(names_, "label", lower) > 0) {
      roles_[column_called(choice.label.empty() ? "label" : choice.label)] = Role::label;
    }
    find_non_features();
  }

  FeatureTable read() && {
    table_.columns = std::ranges::count(roles_, Role::feature);
    require(table_.columns > 0, "no column holds numbers to use as features");
    table_.rows = static_cast<int64_t>(file_.size() - first_);
    table_.values.reserve(table_.rows * table_.columns);
    for (size_t record = first_; record < file_.size(); ++record) read_row(record);
    if (fault_count_ > faults_.size()) faults_.push_back(formatted("and {} more", fault_count_ - faults_.size()));
    require(faults_.empty(), "{}", join(faults_, "\n  "));
    require(!file_.commas_are_ambiguous(),
            "numbers such as 1,234 may have a decimal comma or a thousands separator; save them without the latter, "
            "or with decimal points");
    table_.classes = static_cast<int>(classes_.size());
    return std::move(table_);
  }

 private:
  /// Skips titles, which fill too few columns. The next record is a header if it names the label or has no numbers.
  void find_header(const ColumnChoice& choice) {
    const auto is_number = [](std::string_view field) { return to_number(field).has_value(); };
    const std::string label = choice.label.empty() || is_number(choice.label) ? "label" : lower(choice.label);
    const auto is_header = [&](size_t record) {
      if (record >= file_.size()) return false;
      const auto& fields = file_.fields(record);
      return std::ranges::count(fields, label, lower) > 0 ||
             std::ranges::none_of(fields, [&](std::string_view field) { return file_.number(field).has_value(); });
    };
    const auto is_title = [&](size_t record) {
      const bool above_header = is_header(record + 1);
      const auto& fields = file_.fields(record);
      const size_t filled = fields.size() - std::ranges::count(fields, "");
      if (fields.empty() || file_.number(fields[0])) return false;
      if (above_header && filled < roles_.size() && std::ranges::count(fields, label, lower) == 0) return true;
      return std::ranges::count_if(fields, is_number) <= 1 &&
             ((!fits(fields) && filled + 1 != roles_.size()) || (filled == 1 && roles_.size() > 1));
    };
    while (first_ < file_.size() && is_title(first_)) {
      table_.remarks.push_back(formatted("line {} is taken for a title", file_.line(first_++)));
    }
    require(first_ < file_.size(), "the table has no rows");
    if (is_header(first_)) {
      const auto& fields = file_.fields(first_);
      names_.assign(fields.begin(), fields.end());
      require(fits(fields), "line {}: the header has {} fields, but the rows have {}", file_.line(first_),
              fields.size(), roles_.size());
      require(++first_ < file_.size(), "the table has a header but no rows");
    }
    names_.resize(roles_.size());
  }

  /// Separators at the end of a record do not count.
  [[nodiscard]] bool fits(const std::vector<std::string_view>& fields) const {
    return fields.size() >= roles_.size() &&
           std::all_of(fields.begin() + std::ssize(roles_), fields.end(), [](auto field) { return field.empty(); });
  }

  [[nodiscard]] size_t column_called(std::string_view name) const {
    const auto matches = std::ranges::count(names_, lower(name), lower);
    require(matches <= 1, "{} columns are named {}", matches, excerpt(name));
    if (matches == 1) return std::ranges::find(names_, lower(name), lower) - names_.begin();
    const std::optional<double> number = to_number(name);
    require(number || std::ranges::count(names_, "") < std::ssize(names_),
            "the table has no header, so give column {} by its number", excerpt(name));
    if (!number) throw InputError(unknown_word("column", name, names_));
    require(*number >= 1 && *number <= static_cast<double>(names_.size()) && *number == std::floor(*number),
            "there is no column {}: the table has columns 1 to {}", name, names_.size());
    return static_cast<size_t>(*number) - 1;
  }

  [[nodiscard]] std::string describe(size_t column) const {
    return formatted("column {}{}", column + 1, names_[column].empty() ? "" : " (" + excerpt(names_[column]) + ")");
  }

  /// Judges by the first rows. Ids are left out with a remark, and any other text is the user's to explain.
  void find_non_features() {
    std::vector<std::vector<std::string>> samples(roles_.size());
    for (size_t record = first_; record < std::min(file_.size(), first_ + 200); ++record) {
      const auto& fields = file_.fields(record);
      for (size_t column = 0; fits(fields) && column < roles_.size(); ++column)
        samples[column].emplace_back(fields[column]);
    }
    for (size_t column = 0; column < roles_.size(); ++column) {
      const std::vector<std::string>& cells = samples[column];
      if (roles_[column] != Role::feature || cells.empty()) continue;
      if (names_[column].empty() && std::ranges::count(cells, "") == std::ssize(cells)) {
        roles_[column] = Role::empty;
      } else if (std::ranges::none_of(cells, [&](const std::string& cell) { return file_.number(cell).has_value(); })) {
        const bool distinct = std::set(cells.begin(), cells.end()).size() == cells.size();
        const bool wordy =
            std::ranges::any_of(cells[0], [](unsigned char letter) { return std::isalpha(letter) != 0; });
        require(distinct && wordy && column == 0,
                "line {}: {} holds {}, not numbers; make it the label (--label {}) or leave it out (--ignore {})",
                file_.line(first_), describe(column), cells[0].empty() ? "nothing" : excerpt(cells[0]), column + 1,
                column + 1);
        leave_out(column, "names");
      } else if (column == 0 && roles_.size() > 1 && counts_rows(cells)) {
        leave_out(column, "row numbers");
      }
    }
  }

  static bool counts_rows(const std::vector<std::string>& cells) {
    constexpr size_t too_long_for_chance = 10;
    if (cells.size() < too_long_for_chance || (cells[0] != "0" && cells[0] != "1")) return false;
    size_t next = cells[0] == "0" ? 0 : 1;
    return std::ranges::all_of(cells, [&](const std::string& cell) { return cell == std::to_string(next++); });
  }

  void leave_out(size_t column, std::string_view content) {
    roles_[column] = Role::ignored;
    table_.remarks.push_back(formatted("{} holds {}, and is not a feature", describe(column), content));
  }

  void fault(size_t record, std::string_view what) {
    constexpr size_t most_listed = 20;
    if (++fault_count_ <= most_listed) faults_.push_back(formatted("line {}: {}", file_.line(record), what));
  }

  void read_row(size_t record) {
    constexpr double largest = 1e100;  // squared distances and their products stay finite
    const auto& fields = file_.fields(record);
    if (!fits(fields)) {
      fault(record, formatted("expected {} fields, found {}", roles_.size(), fields.size()));
      return;
    }
    for (size_t column = 0; column < roles_.size(); ++column) {
      const std::string_view field = fields[column];
      const Role role = roles_[column];
      if (role == Role::ignored || (role == Role::empty && field.empty())) continue;
      const std::optional<double> number = file_.number(field);
      if (field.empty() || role == Role::empty) {
        fault(record, describe(column) + (field.empty() ? " is empty" : " has a value, but is empty in other rows"));
      } else if (role == Role::label) {
        const auto entry = classes_.emplace(number ? to_text(*number) : std::string(field), classes_.size()).first;
        table_.labels.push_back(entry->second);
      } else if (!number || std::abs(*number) > largest) {
        fault(record, formatted("{} holds {}, which is {}", describe(column), excerpt(field),
                                number ? "beyond 1e100" : "not a finite number"));
      } else {
        table_.values.push_back(*number);
      }
    }
  }

  Delimited file_;
  std::vector<Role> roles_;
  std::vector<std::string> names_;
  size_t first_ = 0;
  std::map<std::string, int> classes_;
  std::vector<std::string> faults_;
  size_t fault_count_ = 0;
  FeatureTable table_;
};

}  // namespace

Parameters ColumnChoice::parameters() {
  return {{"label", "", "the table's label column, by name or number; by default the one named label"},
          {"ignore", "", "columns that are not features, by name or number, separated by commas"}};
}

FeatureTable read_table(const std::filesystem::path& path, const ColumnChoice& choice) {
  require(!holds_graphs(path), "{} is not a table: expected a CSV file, plain or gzipped", path.string());
  return located(path.string(), [&] { return TableReader(path, choice).read(); });
}

}  // namespace graphveil::io
