#include "graphveil/experiments/owner.hpp"

#include <algorithm>

#include "experiments/cloak_steps.hpp"
#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/bytes.hpp"
#include "graphveil/graph/compare.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/io/archive.hpp"
#include "graphveil/io/molecules.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/table.hpp"

namespace graphveil::experiments {
namespace {

bool lies_in(const fs::path& inner, const fs::path& outer) {
  const fs::path way =
      fs::weakly_canonical(fs::absolute(inner)).lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  return *way.begin() != "..";
}

/// Where the result goes. It is built beside that place, and moved there when it is whole.
class Output {
 public:
  /// `input` is empty for a generated set.
  Output(const Destination& destination, const fs::path& input)
      : target_(fs::weakly_canonical(fs::absolute(destination.path) / "x").parent_path()) {
    require(input.empty() || (!lies_in(input, target_) && !lies_in(target_, input)),
            "{} is the input, holds it or lies in it; choose another output", destination.path.string());
    if (!fs::exists(target_) || (fs::is_directory(target_) && fs::is_empty(target_))) return;
    require(destination.overwrite, "{} exists already; --overwrite replaces it", destination.path.string());
    if (!fs::is_directory(target_)) return;
    for (const auto& entry : fs::recursive_directory_iterator(target_)) {
      const std::string name = entry.path().filename().string();
      const std::string stem = target_.filename().string();
      const bool from_pyg = entry.path().parent_path() == target_ / "processed" && name.ends_with(".pt");
      require(entry.is_directory() || from_pyg || name == stem + ".csv" ||
                  (name.starts_with(stem + "_") && name.ends_with(".txt")),
              "{} holds {}, which no cloak wrote, and so is not replaced", destination.path.string(), excerpt(name));
    }
  }

  /// `make` gets the path to write.
  void write(const std::function<void(const fs::path&)>& make) const {
    fs::create_directories(target_.parent_path());
    const store::TemporaryFolder scratch(target_.parent_path());
    const fs::path fresh = scratch.path / target_.filename();
    make(fresh);
    if (fs::exists(target_)) fs::rename(target_, fs::path(fresh) += ".old");
    fs::rename(fresh, target_);
  }

 private:
  fs::path target_;
};

struct Cloaked {
  std::vector<Edits> edits;
  GraphSet set;
  int64_t seed;
};

Cloaked cloak_all(const GraphSet& set, const Record& settings, const cloak::Constraint& allows = nullptr) {
  require(set.classes() > 1, "all graphs have one class, so there is nothing to learn or to protect");
  require(set.classes() <= 20 || 3 * int64_t{set.classes()} <= std::ssize(set.graphs),
          "{} graphs have {} different labels; graphveil works on classes, not on regression targets",
          set.graphs.size(), set.classes());
  GraphSet seen = set;
  choose_features(seen, settings.text("features"));
  // Someone who knows the method and the seed could otherwise redo its random choices, and so undo them.
  Cloaked result{
      {}, set, static_cast<int64_t>(store::digest_of(encode(hash_of(set), settings.integer("seed"))).low >> 16)};
  Record own = method_settings(settings, seen.tag_columns + seen.attribute_columns > 0);
  own.set("seed", result.seed);
  std::vector<Edits> edits = cloak::craft(settings.text("method"), {seen.views(), seen.classes(), own, allows});
  result.edits.resize(edits.size());
  for (const int index : cloak::poisoned(edits.size(), settings.real("rate"), result.seed)) {
    result.edits[index] = std::move(edits[index]);
    result.set.graphs[index] = edited(set.graphs[index], result.edits[index]);
  }
  return result;
}

Record figures_of(const GraphSet& original, const Cloaked& cloaked, const Record& settings) {
  Record figures = {{"method", settings.at("method")}, {"graphs", std::ssize(original.graphs)}};
  figures.set_all(compare_graphs(original.views(), cloaked.set.views(), cloak::budget_from(settings)));
  if (const double unedited = figures.real("unedited"); unedited > 1.1 - settings.real("rate"))
    note(formatted("{:.0f}% of the graphs got no edit, and can be learned from; --min-edits lifts small graphs' budget",
                   100 * unedited));
  return figures;
}

Record cloak_molecules(const fs::path& path, const Record& settings, const Destination& destination) {
  const Output output(destination, path);
  io::Molecules molecules(path, settings);
  const std::string label = molecules.classify(settings.text("label"));
  std::ranges::for_each(molecules.remarks, note);
  const Cloaked cloaked = cloak_all(molecules.set, settings,
                                    [&](size_t graph, const Edits& edits) { return molecules.allows(graph, edits); });
  Record figures = figures_of(molecules.set, cloaked, settings);
  figures.set("label", label);
  const auto rows = molecules.rows_after(cloaked.edits);
  std::string text;
  for (const std::vector<std::string>& row : rows) text += store::csv_line(row);
  output.write([&](const fs::path& fresh) {
    const bool folder = lower(fresh.extension().string()) != ".csv";
    if (folder) fs::create_directory(fresh);
    store::create_file(folder ? fresh / (fresh.filename().string() + ".csv") : fresh, text);
  });

  note(formatted("the cloak protects the label {} only; any other label can still be learned", excerpt(label)));
  if (const size_t left = rows.size() - 1 - cloaked.edits.size(); left > 0)
    note(formatted("the {} row(s) that were left out are in the output, uncloaked", left));
  std::vector<std::string> telling = molecules.telling_columns();
  std::erase(telling, label);
  std::ranges::transform(telling, telling.begin(), excerpt);
  note(formatted("a column with a name or an id lets anyone look up the true molecule, and undoes the cloak{}{}",
                 telling.empty() ? "" : "; check before you release: ", join(telling, ", ")));
  return figures;
}

}  // namespace

Parameters owner_parameters() {
  Parameter features = features_parameter();
  std::erase(features.choices, "frozen-degree");
  features.help = "the node features that a victim would use; auto takes labels, else attributes, else degrees";
  return Parameters{choice("method", "subinj-budget", cloak::Cloaks::names(), "the cloak"),
                    {"rate", 1.0, "the share of the graphs to cloak", 0, 1},
                    features,
                    seed_parameter()} +
         io::molecule_parameters() + cloak::all_parameters();
}

Record cloak_set(const std::string& name, const fs::path& data_folder, const Record& given,
                 const Destination& destination) {
  Record settings = given;
  settings.set("dataset", name);
  if (!names_tu_graphs(name, data_folder)) {
    const fs::path path = locate_table(name, data_folder);
    return located(path.string(), [&] { return cloak_molecules(path, settings, destination); });
  }
  const bool generated = lower(name) == motifs_name;
  const fs::path path = generated ? fs::path() : locate_data(name, data_folder);
  const Output output(destination, path);
  TuDetails details;
  const GraphSet set = generated ? load_graphs(name, data_folder, settings, true) : io::read_graphs(path, &details);
  const Cloaked cloaked = located(name, [&] { return cloak_all(set, settings); });
  Record figures = figures_of(set, cloaked, settings);
  if (!generated) carry_edits(set, cloaked.set, cloaked.seed, details);
  output.write(
      [&](const fs::path& fresh) { write_tu(cloaked.set, fresh, TuLayout::raw, generated ? nullptr : &details); });
  return figures;
}

}  // namespace graphveil::experiments
