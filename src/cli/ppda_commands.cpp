// The commands of the group `ppda`.
#include <iostream>

#include "cli/audit_output.hpp"
#include "graphveil/experiments/ppda.hpp"
#include "graphveil/experiments/ppda_output.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/ppda/evaluate.hpp"
#include "graphveil/sites/receipt.hpp"
#include "graphveil/sites/server.hpp"
#include "graphveil/sites/site.hpp"

namespace graphveil::cli {
namespace {

using Takes = Option::Takes;

/// Runs `work` on all ranks. True on the one that speaks for them, which is also the one to throw.
bool run_together(const std::function<void(parallel::Team&)>& work) {
  const parallel::Session session;
  parallel::Team team(MPI_COMM_WORLD);
  try {
    team.run([&] { work(team); });
  } catch (const parallel::Stranded& error) {
    note(error.what());
    MPI_Abort(MPI_COMM_WORLD, exit_failed);
  } catch (const std::exception&) {
    if (team.rank() == 0) throw;
  }
  return team.rank() == 0;
}

Record with_dataset(const Arguments& arguments) {
  Record settings = arguments.settings;
  settings.set("dataset", arguments.operand());
  return settings;
}

sites::Request request_of(const Arguments& arguments) {
  require(!arguments.has("delta") || arguments.settings.real("epsilon") > 0, "--delta adds no noise without --epsilon");
  return {experiments::locate_table(arguments.operand(), arguments.text("data")), arguments.settings,
          arguments.has("own-distances")};
}

ExitStatus evaluate(const Arguments& arguments) {
  const Record settings = with_dataset(arguments);
  Record metrics;
  if (!run_together([&](parallel::Team& team) {
        const experiments::PpdaOutput output(arguments.text("write-graph"), arguments.text("write-embedding"));
        const auto keep = [&](const ppda::Learned& learned) { output.write(team, learned); };
        const FeatureTable table = experiments::load_rows(settings, arguments.text("data"), team.rank() == 0);
        metrics = located(arguments.operand(), [&] {
          return ppda::evaluate(team, table, experiments::with_generated_anchors(settings), {}, keep);
        });
      }))
    return exit_done;
  print(metrics, arguments);
  if (settings.text("protocol") == "paper") note(experiments::exposure_warning(metrics.real("exposure")));
  return exit_done;
}

ExitStatus schema(const Arguments& arguments) {
  const std::string output = arguments.text("output");
  const std::string text = sites::draft(experiments::locate_table(arguments.operand(), arguments.text("data")),
                                        io::ColumnChoice::from(arguments.settings), output);
  if (output.empty() && !arguments.has("json")) {
    std::cout << text;
  } else {
    print({{"schema", output.empty() ? text : output}}, arguments);
  }
  return exit_done;
}

ExitStatus keygen(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  sites::write_key(output, arguments.settings,
                   arguments.has("schema") ? sites::read_schema(arguments.text("schema")) : io::Schema{});
  print({{"key", output}}, arguments);
  note("give this key to each site by a safe way, and never to the server: with it, a share gives its rows away");
  return exit_done;
}

ExitStatus share(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  const sites::Key key = sites::read_key(arguments.required("key"));
  const parallel::Session session;
  const Record figures = sites::share(request_of(arguments), key, arguments.settings.real("max_exposure"), output);
  print(figures, arguments);
  note(formatted("the server can reconstruct {:.1f}% of the features' variance, and {:.1f}% if it knows 20 of the rows",
                 100 * figures.real("exposure"), 100 * figures.real("known_rows_20")));
  note(formatted("send {} to the server only. Nobody who has the key, such as another site, may ever see it. Keep {}",
                 output, figures.text("receipt")));
  note(arguments.settings.real("epsilon") > 0 ? "each share of these rows spends epsilon and delta again"
                                              : "share these rows once only: a second share with other columns or "
                                                "ranges, under any key, gives those columns away");
  return exit_done;
}

ExitStatus cluster(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  sites::Served served;
  if (!run_together([&](parallel::Team& team) {
        served = sites::cluster_shares(team, {arguments.operands.begin(), arguments.operands.end()}, arguments.settings,
                                       output);
      }))
    return exit_done;
  for (size_t i = 0; i < served.results.size(); ++i)
    note(formatted("send {} to the site of {}", served.results[i].string(), arguments.operands[i]));
  print(served.metrics, arguments);
  return exit_done;
}

ExitStatus labels(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  const size_t rows = sites::write_labels(experiments::locate_table(arguments.operand(), arguments.text("data")),
                                          arguments.required("receipt"), arguments.required("result"), output);
  print({{"rows", static_cast<int64_t>(rows)}, {"labels", output}}, arguments);
  return exit_done;
}

ExitStatus audit(const Arguments& arguments) {
  const parallel::Session session;
  sites::Report report;
  if (arguments.has("key")) {
    for (const char* option : {"protocol", "anchors", "public-anchors", "clip-radius", "schema"})
      require(!arguments.has(option), "--{} does not go with --key, which settles it", option);
    sites::Request request = request_of(arguments);
    request.settings = select(request.settings, sites::site_parameters() + Parameters{seed_parameter()});
    report = sites::audit(request, sites::read_key(arguments.text("key")));
  } else {
    const Record settings = with_dataset(arguments);
    const FeatureTable table = experiments::load_rows(settings, arguments.text("data"), true);
    report = located(arguments.operand(), [&] {
      return sites::audit(table, experiments::with_generated_anchors(settings), arguments.has("own-distances"));
    });
  }
  if (arguments.has("json")) {
    print(json_of(report));
  } else {
    std::cout << text_of(report);
  }
  if (arguments.settings.text("protocol") == "paper") note(experiments::exposure_warning(report.audit.exposure.share));
  return exit_done;
}

}  // namespace

std::vector<Command> ppda_commands() {
  const Option key{"key", Takes::value, "KEY", "the sites' key"};
  const Option own{"own-distances", Takes::nothing, "", "also tell the distances between this table's rows"};
  const auto output = [](const char* placeholder, const char* help) {
    return Option{"output,o", Takes::value, placeholder, help};
  };
  return {
      {.name = "ppda schema",
       .operand = "TABLE",
       .purpose = "Draft the columns, ranges and categories that the sites are to agree on",
       .example = "graphveil ppda schema patients.csv -o schema.toml",
       .options = {data_option(), output("SCHEMA", "a new file; without it, standard output")},
       .parameters = io::ColumnChoice::parameters(),
       .run = schema},
      {.name = "ppda keygen",
       .operand = "",
       .purpose = "Make the key that the sites share, and the server never gets",
       .example = "graphveil ppda keygen --schema schema.toml -o study.key",
       .options = {output("KEY", "a new file"), {"schema", Takes::value, "SCHEMA", "the agreed columns and ranges"}},
       .parameters = sites::key_parameters(),
       .run = keygen},
      {.name = "ppda audit",
       .operand = "TABLE",
       .purpose = "Run the attacks on what a site would send, and print what they reconstruct",
       .example = "graphveil ppda audit patients.csv --key study.key",
       .options = {data_option(), key, own},
       .parameters = ppda::protocol_parameters() + experiments::rows_parameters() + Parameters{seed_parameter()},
       .run = audit},
      {.name = "ppda share",
       .operand = "TABLE",
       .purpose = "Turn a site's table into distances for the server",
       .example = "graphveil ppda share patients.csv --key study.key -o north.h5",
       .options = {data_option(), key, output("SHARE", "a new file; its receipt goes beside it"), own},
       .parameters =
           sites::site_parameters() +
           Parameters{{"max_exposure", 0.5, "refuse if the server could reconstruct more of the variance", 0, 1}},
       .run = share},
      {.name = "ppda cluster",
       .operand = "SHARE...",
       .purpose = "Cluster the rows of the sites' shares together, at the server",
       .example = "graphveil ppda cluster north.h5 south.h5 --clusters 3 -o result.csv",
       .options = {output("FILE", "a new CSV file for all rows; each site's result goes beside it")},
       .parameters = sites::server_parameters(),
       .parallel = true,
       .run = cluster},
      {.name = "ppda labels",
       .operand = "TABLE",
       .purpose = "Join the server's result to a site's own ids",
       .example = "graphveil ppda labels patients.csv --receipt north.receipt --result result-1-north.csv -o mine.csv",
       .options = {data_option(),
                   {"receipt", Takes::value, "FILE", "what `ppda share` wrote beside the share"},
                   {"result", Takes::value, "FILE", "what the server sent back"},
                   output("FILE", "a new CSV file")},
       .parameters = {},
       .run = labels},
      {.name = "ppda evaluate",
       .operand = "TABLE",
       .purpose = "Play all parties on one table, and measure what is lost and what is exposed",
       .example = "graphveil ppda evaluate blobs --protocol paper --solver smacof",
       .options = {data_option(),
                   {"write-graph", Takes::value, "FILE", "the learned graph, as .csv, .graphml or .h5"},
                   {"write-embedding", Takes::value, "FILE", "each client's cluster and coordinates, as .csv or .h5"}},
       .parameters = ppda::evaluation_parameters() + experiments::rows_parameters(),
       .parallel = true,
       .run = evaluate}};
}

}  // namespace graphveil::cli
