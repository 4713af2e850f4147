#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "experiments/summary.hpp"
#include "graphveil/core/bytes.hpp"
#include "graphveil/experiments/ppda.hpp"
#include "graphveil/ppda/evaluate.hpp"
#include "graphveil/ppda/generators.hpp"
#include "graphveil/ppda/privacy.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/sweep/experiment.hpp"

namespace graphveil::experiments {
namespace {

constexpr int evaluate_version = 2;
constexpr int generators_version = 1;
constexpr int usual_clients = 450;
constexpr int64_t most_generated_values = 500'000'000;

Parameters task_parameters() {
  return Parameters{dataset_parameter("a table, the name of one, or a generator: er, ba, rgg or blobs")} +
         ppda::evaluation_parameters() + rows_parameters() +
         Parameters{{"ranks", 1, "ranks that work together on the cell", 1, 1e6}};
}

Parameters parameters() {
  return task_parameters() + Parameters{{"stand_in_for", "", "a table that takes the place of dataset if it is there"}};
}

void prefer_real_data(Record& cell, const fs::path& data_folder) {
  const std::string real = cell.text("stand_in_for");
  if (real.empty()) return;
  try {
    locate_data(real, data_folder);
    cell.set_all({{"dataset", real}, {"stand_in_for", ""}});
  } catch (const InputError& error) {
    static std::set<std::string> told;
    if (told.insert(real).second)
      note(formatted("{} is a STAND-IN for {}: {}", cell.text("dataset"), real, error.what()));
  }
}

struct Outline {
  sweep::DataSet data;
  int64_t rows = 0, columns = 0;
  int classes = 0;
  double radius = 0;
};

/// The paper holds its anchors out of the generated rows: one fewer than the features of a field, and 10% of blobs.
/// Sets `anchors` to that if it is 0.
Outline generated_outline(const ppda::Generator& generator, Record& settings) {
  const int64_t columns = settings.count("dimension") > 0 ? settings.count("dimension") : generator.dimension;
  int64_t rows = settings.count("clients") > 0 ? settings.count("clients") : usual_clients;
  if (settings.text("protocol") == "paper") {
    if (settings.integer("anchors") == 0) {
      settings.set("anchors",
                   std::max<int64_t>(generator.classes > 0 ? std::min(rows / 9, columns - 1) : columns - 1, 1));
    }
    if (settings.text("public_anchors") == "rows") rows += settings.integer("anchors");
  }
  require(rows <= generator.most_rows, "{} generates at most {} rows, anchors included, not {}", generator.name,
          generator.most_rows, rows);
  require(rows * columns <= most_generated_values, "{} rows of {} features are more than the limit of {} values", rows,
          columns, most_generated_values);
  return {{generator.name, store::digest_of(encode(generator.name, generators_version)).hex()},
          rows,
          columns,
          generator.classes};
}

const Outline& table_outline(const Record& cell, const fs::path& data_folder) {
  static std::map<std::array<std::string, 6>, Outline> known;
  const std::string& name = cell.text("dataset");
  const std::array key = {
      name, cell.text("label"), cell.text("ignore"), cell.text("sheet"), cell.text("schema"), data_folder.native()};
  if (const auto found = known.find(key); found != known.end()) return found->second;
  const FeatureTable table = load_rows(cell, data_folder, true);
  return known[key] = {{proper_name(name, data_folder), hash_of(table), file_hash_of(name, data_folder)},
                       table.rows,
                       table.columns,
                       table.classes,
                       table.radius};
}

/// A fit to measured times, good to a factor of two or three.
double estimated_seconds(const ppda::Shape& shape, const cluster::Options& options, const Record& cell, bool field) {
  const auto clients = static_cast<double>(shape.clients);
  const auto anchors = static_cast<double>(shape.anchors);
  const auto dimension = static_cast<double>(shape.dimension);
  double iterations = 0;
  const bool consistent = cell.text("start") == "exact" && cell.real("tolerance") > 0 &&
                          cell.real("noise") + cell.real("missing") + shape.pairs == 0;
  if (cell.count("embedding_dimension") > 0 || (cell.text("solver").starts_with("smacof") && !consistent)) {
    iterations =
        std::min(1.4 / std::max(cell.real("tolerance"), 1e-12), static_cast<double>(cell.integer("iterations")));
  }
  const double embedding = 1e-9 * anchors * anchors * dimension +
                           (10 + iterations) * clients * anchors * (1e-10 * dimension + 5e-9) +
                           shape.pairs * (1e-5 + 2e-9 * iterations * dimension);
  const double search = clients * std::min(clients, 30000.0) * (1e-10 * dimension + 3e-9);
  const double cutting = options.method == "sgl" ? 2e-8 * std::pow(clients, 3)
                                                 : (options.method == "clr" ? 1e-4 : 1e-5) * clients * options.clusters;
  return embedding + (cell.text("compare") == "all" ? 2 : 1) * (search + cutting) +
         (field ? 2e-10 * std::pow(clients + anchors, 3) : 0);
}

sweep::Recipe plan(Record& cell, const fs::path& data_folder) {
  static const Parameters of_task = task_parameters();
  prefer_real_data(cell, data_folder);
  const ppda::Generator* generator = ppda::find_generator(cell.text("dataset"));
  // A row must not show a setting that its data set has no use for.
  cell.set_all(generator == nullptr ? Record{{"clients", 0}, {"dimension", 0}}
                                    : Record{{"label", ""}, {"ignore", ""}, {"sheet", ""}, {"schema", ""}});
  Record settings = select(cell, of_task);
  const Outline outline =
      generator != nullptr ? generated_outline(*generator, settings) : table_outline(cell, data_folder);
  const std::string& name = outline.data.name;
  cell.set("dataset", name);
  settings.set("dataset", name);
  ppda::check_embedding(settings);
  located(name, [&] { return ppda::Mechanism(settings, outline.radius); });
  const ppda::Shape shape = located(name, [&] { return ppda::shape_for(outline.rows, outline.columns, settings); });
  const auto options = located(name, [&] { return cluster::Options(settings, shape.clients, outline.classes); });

  // Cells that differ only in settings of a solver that they do not use share a task.
  static const Record defaults = settings_for(parameters());
  for (const char* key : {"start", "iterations", "tolerance"}) {
    if (settings.text("solver") == "exact") settings.set(key, defaults.at(key));
  }
  const double seconds = estimated_seconds(shape, options, settings, generator != nullptr && generator->classes == 0);
  return {outline.data,
          {{"evaluate", evaluate_version, std::move(settings), seconds, sweep::no_input, cell.count("ranks")}}};
}

sweep::Outcome run(const sweep::Context& context) {
  return {ppda::evaluate(context.team, rows_for(context), context.settings, context.checkpoint)};
}

std::string summary(const store::Table& table) {
  std::string text =
      "Clustering from distances to anchors (nmi) against clustering the pooled rows (mean over seeds):\n" +
      summarise(table, parameters(), {"nmi", "nonprivate_nmi", "relative_error", "f_score", "exposure"});
  double exposure = -1;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.find("protocol")->at(row) == Value("paper"))
      exposure = std::fmax(exposure, std::get<double>(table.find("exposure")->at(row)));
  }
  const auto& remarks = std::get<std::vector<std::string>>(table.find("remarks")->values);
  if (const auto count = std::ssize(remarks) - std::ranges::count(remarks, ""); count > 0) {
    text += formatted("{} row(s) have `remarks` on their clusters, such as: {}\n", count, std::ranges::max(remarks));
  }
  return exposure < 0 ? text : text + "At worst, " + exposure_warning(exposure) + "\n";
}

const bool registered = sweep::Experiments::add("ppda", {parameters, ppda::evaluation_metrics, plan, run, summary});

}  // namespace

Parameters rows_parameters() {
  return io::ColumnChoice::parameters() +
         Parameters{
             {"schema", "", "a schema file to scale and encode the table by, or `draft` for one drafted from it"},
             {"clients", 0, "generators: rows, beside those held out as anchors; 0 takes 450", 0, 1e7},
             {"dimension", 0, "generators: features; 0 takes the paper's (er 200, ba 400, rgg 700, blobs 1000)", 0,
              1e5}};
}

FeatureTable load_rows(const Record& settings, const fs::path& data_folder, bool tell) {
  const ppda::Generator* generator = ppda::find_generator(settings.text("dataset"));
  if (generator == nullptr) return load_table(settings.text("dataset"), data_folder, settings, tell);
  require(settings.text("schema").empty(), "{} is a generator, and takes no schema", generator->name);
  Record settled = settings;
  const Outline outline = generated_outline(*generator, settled);
  return ppda::generate(*generator, outline.rows, static_cast<int>(outline.columns), settings.integer("seed"));
}

const FeatureTable& rows_for(const sweep::Context& context) {
  static std::string held;
  static FeatureTable table;
  const std::string& name = context.settings.text("dataset");
  if (held == context.data_hash) return table;
  held.clear();
  table = {};
  const auto load = [&] { return load_rows(context.settings, context.data_folder, false); };
  if (ppda::find_generator(name) != nullptr) return table = load();
  table = load_as_planned(name, context.data_hash, load);
  held = context.data_hash;
  return table;
}

Record with_generated_anchors(Record settings) {
  if (const ppda::Generator* generator = ppda::find_generator(settings.text("dataset")))
    generated_outline(*generator, settings);
  return settings;
}

std::string exposure_warning(double exposure) {
  return formatted("the server can reconstruct {:.1f}% of the features' variance: the paper's protocol is not private.",
                   100 * exposure);
}

}  // namespace graphveil::experiments
