#include "graphveil/experiments/data.hpp"

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/experiments/fetch.hpp"
#include "graphveil/graph/motifs.hpp"
#include "graphveil/io/archive.hpp"
#include "graphveil/io/locate.hpp"
#include "graphveil/io/molecules.hpp"
#include "graphveil/ppda/generators.hpp"
#include "graphveil/sites/key.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::experiments {

fs::path locate_data(const std::string& name, const fs::path& data_folder) {
  std::vector<std::string> generated = {std::string(motifs_name)};
  for (const ppda::Generator& generator : ppda::generators()) generated.push_back(generator.name);
  try {
    return io::locate(name, data_folder, generated);
  } catch (const InputError& error) {
    if (std::ranges::none_of(published_sets(), [&](const Published& set) { return lower(set.name) == lower(name); }))
      throw;
    refuse("{}\n  `graphveil data fetch {}` downloads it", error.what(), name);
  }
}

Parameter dataset_parameter(std::string help) {
  return {.name = "dataset", .fallback = "", .help = std::move(help), .required = true};
}

bool names_tu_graphs(const std::string& name, const fs::path& data_folder) {
  return lower(name) == motifs_name ||
         (ppda::find_generator(name) == nullptr && io::holds_graphs(locate_data(name, data_folder)));
}

bool names_graphs(const std::string& name, const fs::path& data_folder, const Record& settings) {
  if (names_tu_graphs(name, data_folder)) return true;
  if (ppda::find_generator(name) != nullptr) return false;
  const fs::path path = locate_data(name, data_folder);
  return fs::is_regular_file(path) &&
         located(path.string(), [&] { return io::Molecules::are_in(path, settings.text("sheet")); });
}

GraphSet load_graphs(const std::string& name, const fs::path& data_folder, const Record& settings, bool tell,
                     Classes classes) {
  require(ppda::find_generator(name) == nullptr, "{} is not a set of graphs", name);
  if (lower(name) == motifs_name) return motif_graphs();
  const fs::path path = locate_data(name, data_folder);
  if (io::holds_graphs(path)) return io::read_graphs(path);
  return located(path.string(), [&] {
    io::Molecules molecules(path, settings);
    molecules.classify(settings.text("label"), classes == Classes::optional);
    if (tell) std::ranges::for_each(molecules.remarks, note);
    return std::move(molecules.set);
  });
}

fs::path locate_table(const std::string& name, const fs::path& data_folder) {
  require(!names_tu_graphs(name, data_folder), "{} is a folder or a set of graphs, where a table is due", name);
  require(ppda::find_generator(name) == nullptr, "{} is a generator, where a file is due; write ./{} for a file", name,
          name);
  return locate_data(name, data_folder);
}

FeatureTable load_table(const std::string& name, const fs::path& data_folder, const Record& settings, bool tell) {
  const fs::path path = locate_table(name, data_folder);
  const auto choice = io::ColumnChoice::from(settings);
  const std::string& source = settings.text("schema");
  io::Schema schema = source.empty() || source == "draft" ? io::Schema{} : sites::read_schema(source);
  return located(path.string(), [&] {
    io::Sheet sheet(path, choice.sheet, choice.known_names(schema));
    std::vector<std::string> remarks;
    if (source == "draft") schema = io::draft_schema(sheet, choice, remarks);
    FeatureTable table = io::features_of(sheet, choice, schema);
    for (const std::string& remark : table.remarks) {
      if (std::ranges::count(remarks, remark) == 0) remarks.push_back(remark);
    }
    if (tell) std::ranges::for_each(remarks, note);
    return table;
  });
}

std::string hash_of(const GraphSet& set) {
  Encoder hashes;
  hashes(set.class_values, set.tag_columns, set.attribute_columns);
  for (const Graph& graph : set.graphs) hashes(store::digest_of(encode(graph)));
  return store::digest_of(hashes.bytes).hex();
}

std::string hash_of(const FeatureTable& table) {
  const std::string_view values(reinterpret_cast<const char*>(table.values.data()),
                                table.values.size() * sizeof(double));
  return store::digest_of(encode(table.rows, table.columns, table.labels, store::digest_of(values))).hex();
}

std::string file_hash_of(const std::string& name, const fs::path& data_folder) {
  return store::digest_of(store::read_file(locate_data(name, data_folder))).hex();
}

std::string proper_name(const std::string& name, const fs::path& data_folder) {
  if (lower(name) == motifs_name || ppda::find_generator(name) != nullptr) return lower(name);
  const std::string found = locate_data(name, data_folder).filename().string().substr(0, name.size());
  return lower(found) == lower(name) ? found : name;
}

}  // namespace graphveil::experiments
