// The commands that work on one data set.
#include "cli/output.hpp"
#include "graphveil/experiments/cloak.hpp"
#include "graphveil/experiments/ppda.hpp"
#include "graphveil/ppda/evaluate.hpp"

namespace graphveil::cli {
namespace {

using Takes = Option::Takes;

ExitStatus info(const Arguments& arguments) {
  const std::string data = arguments.text("data");
  if (experiments::names_graphs(arguments.operand(), data)) {
    const GraphSet set = experiments::load_graphs(arguments.operand(), data);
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
  experiments::write_split(experiments::load_graphs(arguments.operand(), arguments.text("data")),
                           arguments.settings.integer("seed"), output);
  print({{"released", output + "/released"}, {"test", output + "/test"}}, arguments);
  return exit_done;
}

ExitStatus train(const Arguments& arguments) {
  const std::string data = arguments.text("data");
  GraphSet graphs = experiments::load_graphs(arguments.operand(), data);
  std::optional<GraphSet> test;
  if (arguments.has("test")) test = experiments::load_graphs(arguments.text("test"), data);
  print(located(arguments.operand(),
                [&] { return experiments::train(std::move(graphs), std::move(test), arguments.settings); }),
        arguments);
  return exit_done;
}

}  // namespace

std::vector<Command> data_commands() {
  return {{.name = "train",
           .operand = "GRAPHS",
           .purpose = "Train a GNN on a set of graphs, and test it",
           .example = "graphveil train motifs --model gin --seed 1",
           .options = {data_option(), {"test", Takes::value, "GRAPHS", "test on these, and not on a fifth of GRAPHS"}},
           .parameters = experiments::training_parameters(),
           .run = train},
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
           .parameters = {seed_parameter()},
           .run = split}};
}

}  // namespace graphveil::cli
