#include "graphveil/experiments/data.hpp"

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/graph/motifs.hpp"
#include "graphveil/io/archive.hpp"
#include "graphveil/io/locate.hpp"
#include "graphveil/ppda/generators.hpp"
#include "graphveil/sites/key.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::experiments {
namespace {

fs::path locate(const std::string& name, const fs::path& data_folder) {
  std::vector<std::string> generated = {std::string(motifs_name)};
  for (const ppda::Generator& generator : ppda::generators()) generated.push_back(generator.name);
  return io::locate(name, data_folder, generated);
}

}  // namespace

Parameter dataset_parameter(std::string help) {
  return {.name = "dataset", .fallback = "", .help = std::move(help), .required = true};
}

bool names_graphs(const std::string& name, const fs::path& data_folder) {
  return lower(name) == motifs_name ||
         (ppda::find_generator(name) == nullptr && io::holds_graphs(locate(name, data_folder)));
}

GraphSet load_graphs(const std::string& name, const fs::path& data_folder) {
  require(names_graphs(name, data_folder), "{} is not a set of graphs (a TU folder or zip)", name);
  return lower(name) == motifs_name ? motif_graphs() : io::read_graphs(locate(name, data_folder));
}

fs::path locate_table(const std::string& name, const fs::path& data_folder) {
  require(!names_graphs(name, data_folder), "{} is a folder or a set of graphs, where a table is due", name);
  require(ppda::find_generator(name) == nullptr, "{} is a generator, where a file is due; write ./{} for a file", name,
          name);
  return locate(name, data_folder);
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
  return store::digest_of(store::read_file(locate(name, data_folder))).hex();
}

std::string proper_name(const std::string& name, const fs::path& data_folder) {
  if (lower(name) == motifs_name || ppda::find_generator(name) != nullptr) return lower(name);
  const std::string found = locate(name, data_folder).filename().string().substr(0, name.size());
  return lower(found) == lower(name) ? found : name;
}

}  // namespace graphveil::experiments
