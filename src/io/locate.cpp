#include "graphveil/io/locate.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "graphveil/core/error.hpp"
#include "graphveil/io/archive.hpp"

namespace graphveil::io {
namespace {

namespace fs = std::filesystem;

fs::path from_environment(const char* variable, const fs::path& below = {}) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? fs::path() : fs::path(value) / below;
}

/// Empty for a file that is no data set.
std::string data_set_name(const fs::path& path) {
  std::string file = path.filename().string();
  if (fs::is_directory(path)) return file;
  for (const std::string_view suffix : {".zip", ".csv", ".csv.gz", ".parquet"}) {
    if (lower(file).ends_with(suffix)) return file.substr(0, file.size() - suffix.size());
  }
  return "";
}

/// A folder that only shares a data set's name, such as a sweep's output, must not hide it.
bool is_data(const fs::path& path) { return fs::is_directory(path) ? holds_edge_file(path) : fs::exists(path); }

}  // namespace

fs::path cache_folder() {
  for (const fs::path& folder :
       {from_environment("GRAPHVEIL_HOME", "data"), from_environment("XDG_CACHE_HOME", "graphveil/data")}) {
    if (!folder.empty()) return folder;
  }
  return from_environment("HOME", ".cache/graphveil/data");
}

fs::path locate(const std::string& name, const fs::path& data_folder, std::span<const std::string> other_names) {
  require(!name.empty(), "no data set is named");
  require(data_folder.empty() || fs::is_directory(data_folder), "the data folder {} does not exist",
          data_folder.string());
  if (is_data(name)) return name;
  // The folder that `cloak` writes for a table.
  const fs::path named = fs::weakly_canonical(fs::absolute(name) / "x").parent_path();
  if (const fs::path table = name / named.filename() += ".csv"; fs::is_regular_file(table)) return table;

  std::vector<std::string> known(other_names.begin(), other_names.end());
  std::vector<std::string> searched;
  for (const fs::path& root : {data_folder, from_environment("GRAPHVEIL_DATA"), cache_folder()}) {
    if (root.empty()) continue;
    searched.push_back(root.string());
    for (const fs::path& folder : {root / "tu", root / "tables", root / "molecules", root}) {
      if (is_data(folder / name)) return folder / name;
      std::error_code missing;
      std::vector<fs::path> entries(fs::directory_iterator(folder, missing), fs::directory_iterator{});
      std::ranges::sort(entries);
      for (const fs::path& entry : entries) {
        const std::string candidate = data_set_name(entry);
        if (lower(candidate) == lower(name) && is_data(entry)) return entry;
        if (!candidate.empty() && candidate != "tu" && candidate != "tables" && candidate != "molecules" &&
            candidate != "downloads")
          known.push_back(candidate);
      }
    }
  }
  if (fs::exists(name)) return name;
  require(!fs::path(name).has_parent_path() && !fs::path(name).has_extension(), "{}: no such file or folder", name);
  refuse("{} (looked in the working folder, {}; --data names another)", unknown_word("data set", name, known),
         join(searched, ", "));
}

}  // namespace graphveil::io
