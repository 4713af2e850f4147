// The commands that cloak a set of graphs, or learn from one.
#include <iostream>

#include "cli/output.hpp"
#include "graphveil/cloak/cloak.hpp"
#include "graphveil/detect/detector.hpp"
#include "graphveil/experiments/cloak.hpp"
#include "graphveil/experiments/owner.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/io/molecules.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::cli {
namespace {

using experiments::Classes;
using Takes = Option::Takes;

GraphSet load(const std::string& name, const Arguments& arguments, Classes classes = Classes::required) {
  return experiments::load_graphs(name, arguments.text("data"), arguments.settings, true, classes);
}

ExitStatus train(const Arguments& arguments) {
  GraphSet graphs = load(arguments.operand(), arguments);
  std::optional<GraphSet> test;
  if (arguments.has("test")) test = load(arguments.text("test"), arguments);
  print(located(arguments.operand(),
                [&] { return experiments::train(std::move(graphs), std::move(test), arguments.settings); }),
        arguments);
  return exit_done;
}

ExitStatus cloak(const Arguments& arguments) {
  require(!arguments.has("budget") || !arguments.has("target-skill"),
          "--target-skill searches for the budget; --max-budget limits it");
  Record settings = arguments.settings;
  settings.set("check", arguments.has("no-check") ? "off" : "on");
  const Record figures = experiments::cloak_set(arguments.operand(), arguments.text("data"), settings,
                                                {arguments.required("output"), arguments.has("overwrite")});
  print(figures, arguments);
  std::cout.flush();
  note(experiments::verdict_on(figures));
  return exit_done;
}

ExitStatus inspect(const Arguments& arguments) {
  require(arguments.has("svg") || !arguments.has("graphs"), "--graphs needs --svg");
  if (arguments.has("svg")) store::check_new(arguments.text("svg"));
  const experiments::Inspection inspection(arguments.operands[0], arguments.operands[1], arguments.text("data"),
                                           arguments.settings);
  if (arguments.has("svg")) store::create_file(arguments.text("svg"), inspection.draw(arguments.text("graphs")));
  print(inspection.compare(arguments.settings), arguments);
  return exit_done;
}

ExitStatus detect(const Arguments& arguments) {
  GraphSet graphs = load(arguments.operand(), arguments, Classes::optional);
  std::optional<GraphSet> clean;
  if (arguments.has("clean")) clean = load(arguments.text("clean"), arguments, Classes::optional);
  print(experiments::detect_in(std::move(graphs), std::move(clean), arguments.settings, arguments.text("output")),
        arguments);
  return exit_done;
}

}  // namespace

std::vector<Command> graph_commands() {
  return {
      {.name = "cloak",
       .operand = "GRAPHS",
       .purpose = "Write a copy of a set of graphs from which little can be learned",
       .example = "graphveil cloak motifs -o cloaked",
       .options = {data_option(),
                   {"output,o", Takes::value, "OUT", "a new folder; for a table of SMILES, also a .csv file"},
                   {"overwrite", Takes::nothing, "", "replace an earlier output"},
                   {"no-check", Takes::nothing, "", "do not train victims to measure the protection"}},
       .parameters = experiments::owner_parameters(),
       .run = cloak},
      {.name = "inspect",
       .operand = "GRAPHS CLOAKED",
       .purpose = "Compare a cloaked set with its original",
       .example = "graphveil inspect motifs cloaked --svg edits.svg --graphs 1,2",
       .options = {data_option(),
                   {"svg", Takes::value, "FILE", "draw some graphs before and after, with the edits marked"},
                   {"graphs", Takes::value, "LIST", "those to draw, numbered from 1; by default one of each class"}},
       .parameters = cloak::budget_parameters() + io::molecule_parameters(),
       .run = inspect},
      {.name = "detect",
       .operand = "GRAPHS",
       .purpose = "Score how outlying each graph is, as someone who looks for a cloak might",
       .example = "graphveil detect cloaked --clean motifs --detector cola",
       .options = {data_option(),
                   {"clean", Takes::value, "GRAPHS", "the original, for the AUROC of telling the two apart"},
                   {"output,o", Takes::value, "FILE", "a new CSV file for each graph's score"}},
       .parameters = detect::parameters() + Parameters{features_parameter()} + io::molecule_parameters(),
       .run = detect},
      {.name = "train",
       .operand = "GRAPHS",
       .purpose = "Train a GNN on a set of graphs, and test it",
       .example = "graphveil train motifs --model gin --seed 1",
       .options = {data_option(), {"test", Takes::value, "GRAPHS", "test on these, and not on a fifth of GRAPHS"}},
       .parameters = experiments::training_parameters(),
       .run = train}};
}

}  // namespace graphveil::cli
