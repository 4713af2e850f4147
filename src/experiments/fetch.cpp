#include "graphveil/experiments/fetch.hpp"

#include <algorithm>

#include "graphveil/core/error.hpp"
#include "graphveil/io/archive.hpp"
#include "graphveil/io/download.hpp"
#include "graphveil/io/table.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/table.hpp"

namespace graphveil::experiments {
namespace {

namespace fs = std::filesystem;

void check_count(int64_t found, int64_t expected, std::string_view what) {
  require(found == expected, "it has {} {}, where the published set has {}", found, what, expected);
}

/// To a name of our own, so that no entry's name reaches the file system.
fs::path unpacked(const fs::path& archive, const std::string& entry) {
  const std::vector<BlockFile> files = io::files_in(archive);
  const auto match =
      std::ranges::find_if(files, [&](const BlockFile& file) { return file.name.ends_with("/" + entry); });
  require(match != files.end(), "it has no file {}", entry);
  fs::path path = archive.parent_path() / entry;
  store::File file = store::File::create(path);
  match->read([&](std::string_view block) {
    file.append(block);
    require(file.size() <= uint64_t{1} << 30, "its {} is too large", entry);
  });
  return path;
}

/// As CSV, with the classes in a last column `label`.
std::string converted(const Published& set, const fs::path& file) {
  const bool labels_apart = set.entry == "data.csv";
  const io::ColumnChoice choice{labels_apart ? "" : set.label, "", set.sheet};
  io::Sheet sheet(set.entry.empty() ? file : unpacked(file, set.entry), set.sheet, choice.known_names());
  const FeatureTable table = io::features_of(sheet, choice);
  check_count(table.rows, set.items, "rows");
  check_count(table.columns, set.size, "features");
  const auto apart =
      labels_apart ? std::make_unique<io::Sheet>(unpacked(file, "labels.csv"), "", std::vector{set.label}) : nullptr;
  io::Sheet& labels = apart ? *apart : sheet;
  check_count(static_cast<int64_t>(labels.rows()), set.items, "labels");

  std::vector<std::string> fields;
  fields.reserve(table.names.size() + 1);
  for (const std::string& name : table.names)
    fields.push_back(name.empty() ? formatted("x{}", fields.size() + 1) : name);
  fields.emplace_back("label");
  std::string text = store::csv_line(fields);
  std::vector<std::string> classes;
  io::Pass pass(labels);
  for (int64_t row = 0; row < table.rows; ++row) {
    const auto cells = pass.row(row);
    pass.finish();
    // The control charts come without labels, in equal blocks for each class.
    const std::string label = set.label.empty() ? std::to_string(row * set.classes / set.items)
                                                : cells[labels.column_called(set.label)].shown();
    if (std::ranges::count(classes, label) == 0) classes.push_back(label);
    for (const double value : std::span(table.values).subspan(row * table.columns, table.columns))
      text += to_text(value) + ',';
    text += store::csv_line(std::array{label});
  }
  check_count(std::ssize(classes), set.classes, "classes");
  return text;
}

/// The bytes to keep.
std::string checked(const Published& set, const fs::path& file) {
  if (set.place().parent_path() == "tables") return converted(set, file);
  if (set.place().parent_path() == "tu") {
    const GraphSet graphs = io::read_graphs(file);
    check_count(std::ssize(graphs.graphs), set.items, "graphs");
    check_count(graphs.nodes(), set.size, "nodes");
    check_count(graphs.classes(), set.classes, "classes");
  } else {
    const io::Sheet sheet(file, "", {"smiles"});
    static_cast<void>(sheet.column_called("smiles"));
    check_count(static_cast<int64_t>(sheet.rows()), set.items, "rows");
  }
  return store::read_file(file);
}

}  // namespace

fs::path fetch(const Published& set, const fs::path& folder, const std::string& mirror) {
  fs::path target = folder / set.place();
  if (fs::exists(target)) return target;
  const std::string name = set.address.substr(set.address.rfind('/') + 1);
  const fs::path by_hand = folder / "downloads" / name;
  const bool at_hand = fs::exists(by_hand);
  const std::string source = at_hand          ? by_hand.string()
                             : mirror.empty() ? set.address
                                              : mirror + (mirror.ends_with('/') ? "" : "/") + name;
  fs::create_directories(target.parent_path());
  const store::TemporaryFolder scratch(folder);
  try {
    store::create_file(scratch.path / name, at_hand ? store::read_file(by_hand) : io::download(source));
    store::replace_file(target, checked(set, scratch.path / name));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        formatted("cannot get {} from {}: {}\n  Download {} by other means, save it as {}, and run this again",
                  set.name, source, error.what(), set.address, by_hand.string()));
  }
  return target;
}

}  // namespace graphveil::experiments
