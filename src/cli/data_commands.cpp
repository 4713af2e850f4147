// The commands that work on one data set.
#include "cli/output.hpp"
#include "graphveil/experiments/cloak.hpp"
#include "graphveil/experiments/fetch.hpp"
#include "graphveil/experiments/ppda.hpp"
#include "graphveil/io/locate.hpp"
#include "graphveil/io/molecules.hpp"
#include "graphveil/ppda/evaluate.hpp"

namespace graphveil::cli {
namespace {

using Takes = Option::Takes;

ExitStatus info(const Arguments& arguments) {
  const std::string data = arguments.text("data");
  if (experiments::names_graphs(arguments.operand(), data, arguments.settings)) {
    const GraphSet set =
        experiments::load_graphs(arguments.operand(), data, arguments.settings, true, experiments::Classes::optional);
    print({{"graphs", std::ssize(set.graphs)},
           {"nodes", set.nodes()},
           {"edges", set.edges()},
           {"classes", set.classes()},
           {"node_label_columns", set.tag_columns},
           {"node_attribute_columns", set.attribute_columns}},
          arguments);
    return exit_done;
  }
  Record settings = settings_for(ppda::evaluation_parameters());
  settings.set_all(arguments.settings);
  settings.set("dataset", arguments.operand());
  const FeatureTable table = experiments::load_rows(settings, data, true);
  print({{"rows", table.rows}, {"features", table.columns}, {"classes", table.classes}}, arguments);
  return exit_done;
}

ExitStatus split(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  experiments::write_split(
      experiments::load_graphs(arguments.operand(), arguments.text("data"), arguments.settings, true),
      arguments.settings.integer("seed"), output);
  print({{"released", output + "/released"}, {"test", output + "/test"}}, arguments);
  return exit_done;
}

ExitStatus fetch(const Arguments& arguments) {
  std::vector<const experiments::Published*> sets;
  for (const std::string& name : arguments.operands) {
    if (name != "all") sets.push_back(&experiments::published_set(name));
    for (const auto& set : experiments::published_sets()) {
      if (name == "all") sets.push_back(&set);
    }
  }
  const std::filesystem::path folder =
      arguments.has("data") ? std::filesystem::path(arguments.text("data")) : io::cache_folder();
  ExitStatus status = exit_done;
  Record places;
  for (const experiments::Published* set : sets) {
    note(formatted("{}: {}. Licence: {}", set->name, set->credit, set->licence));
    try {
      places.set(set->name, experiments::fetch(*set, folder, arguments.text("mirror")).string());
    } catch (const std::runtime_error& error) {
      note(error.what());
      status = exit_failed;
    }
  }
  print(places, arguments);
  return status;
}

std::string published_names() {
  std::vector<std::string> names;
  for (const auto& set : experiments::published_sets()) names.push_back(set.name);
  return join(names, " ");
}

}  // namespace

std::vector<Command> data_commands() {
  return {{.name = "data fetch",
           .operand = "NAME...",
           .purpose = "Download the papers' data sets from their publishers",
           .example = "graphveil data fetch MUTAG iris\n\nNames:\n  all " + published_names(),
           .options = {{"data", Takes::value, "DIR", "where to put them; by default the user's cache"},
                       {"mirror", Takes::value, "URL", "a web folder that has the publishers' files"}},
           .parameters = {},
           .parallel = true,
           .run = fetch},
          {.name = "data info",
           .operand = "PATH",
           .purpose = "Check a set of graphs or a table, and print its size",
           .example = "graphveil data info motifs --json",
           .options = {data_option()},
           .parameters = experiments::rows_parameters(),
           .run = info},
          {.name = "data split",
           .operand = "GRAPHS",
           .purpose = "Write a seed's released graphs and test graphs as two TU sets",
           .example = "graphveil data split motifs --seed 1 -o split",
           .options = {data_option(), {"output,o", Takes::value, "DIR", "a new folder for both"}},
           .parameters = Parameters{seed_parameter()} + io::molecule_parameters(),
           .run = split}};
}

}  // namespace graphveil::cli
