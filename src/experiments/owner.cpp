#include "graphveil/experiments/owner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "experiments/cloak_steps.hpp"
#include "experiments/destination.hpp"
#include "experiments/protection.hpp"
#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/bytes.hpp"
#include "graphveil/gnn/device.hpp"
#include "graphveil/graph/compare.hpp"
#include "graphveil/graph/features.hpp"
#include "graphveil/io/archive.hpp"
#include "graphveil/io/molecules.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/table.hpp"

namespace graphveil::experiments {
namespace {

constexpr std::array budget_ladder = {0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0};

/// A cloak for a whole set, and what it is worth.
class Cloaking {
 public:
  Cloaking(const GraphSet& set, Record settings, cloak::Constraint allows = nullptr)
      // Someone who knows the method and the seed could otherwise redo its random choices, and so undo them.
      : seed(static_cast<int64_t>(store::digest_of(encode(hash_of(set), settings.integer("seed"))).low >> 16)),
        cloaked(set),
        seen_(set),
        settings_(std::move(settings)),
        allows_(std::move(allows)) {
    const size_t classes = set.classes();
    require(classes > 1, "all graphs have one class, so there is nothing to learn or to protect");
    require(classes <= 10 || 3 * classes <= set.graphs.size(),
            "{} graphs have {} different labels; graphveil works on classes, not on regression targets",
            set.graphs.size(), classes);
    choose_features(seen_, settings_.text("features"));
    const Record protection = settings_.real("target_skill") > 0 ? search() : craft_once();
    for (size_t i = 0; i < edits.size(); ++i) cloaked.graphs[i] = edited(set.graphs[i], edits[i]);
    figures = {
        {"method", settings_.at("method")}, {"budget", settings_.at("budget")}, {"graphs", std::ssize(set.graphs)}};
    figures.set_all(compare_graphs(set.views(), cloaked.views(), cloak::budget_from(settings_)));
    figures.set_all(protection);
  }

  const int64_t seed;
  std::vector<Edits> edits;
  GraphSet cloaked;
  Record figures;

 private:
  [[nodiscard]] Record own_settings() const {
    Record own = method_settings(settings_, seen_.tag_columns + seen_.attribute_columns > 0);
    own.set("seed", seed);
    return own;
  }

  void craft() {
    std::vector<Edits> all =
        cloak::craft(settings_.text("method"), {seen_.views(), seen_.classes(), own_settings(), allows_});
    edits.assign(all.size(), {});
    for (const int index : cloak::poisoned(all.size(), settings_.real("rate"), seed))
      edits[index] = std::move(all[index]);
  }

  Record craft_once() {
    craft();
    if (settings_.text("check") == "off") return {};
    note("training victims to measure the protection; --no-check skips this");
    return Protection(seen_, seed, settings_.text("backend")).of(edits);
  }

  /// Upwards, since what is measured does not fall steadily.
  Record search() {
    require(own_settings().find("budget") != nullptr, "{} has no budget to search for", settings_.text("method"));
    require(settings_.text("check") == "on", "--target-skill needs the check that --no-check skips");
    const Protection protection(seen_, seed, settings_.text("backend"));
    require(protection.is_measurable(),
            "victims learn too little from the clean set for --target-skill to measure a share of it");
    const double limit = settings_.real("max_budget");
    std::pair lowest(std::numeric_limits<double>::infinity(), 0.0);
    for (const double step : budget_ladder) {
      const double budget = std::min(step, limit);
      settings_.set("budget", budget);
      craft();
      Record measured = protection.of(edits);
      const double skill = measured.real("retained_skill");
      note(formatted("at a budget of {}, victims retain {:.2f} of their skill", budget, skill));
      if (skill <= settings_.real("target_skill")) return measured;
      lowest = std::min(lowest, {skill, budget});
      if (step >= limit) break;
    }
    throw std::runtime_error(
        formatted("no budget up to --max-budget {} reaches a retained skill of {}; the lowest was {:.2f}, at {}. "
                  "Nothing was written",
                  limit, settings_.real("target_skill"), lowest.first, lowest.second));
  }

  GraphSet seen_;
  Record settings_;
  cloak::Constraint allows_;
};

Record cloak_molecules(const fs::path& path, const Record& settings, const Destination& destination) {
  const Output output(destination, path);
  io::Molecules molecules(path, settings);
  for (const std::string& column : molecules.other_columns()) {
    require(lower(column).find("smiles") == std::string::npos && lower(column).find("inchi") == std::string::npos,
            "the column {} would release the true molecules; remove it first", excerpt(column));
  }
  const std::string label = molecules.classify(settings.text("label"));
  std::ranges::for_each(molecules.remarks, note);
  const Cloaking cloaked(molecules.set, settings,
                         [&](size_t graph, const Edits& edits) { return molecules.allows(graph, edits); });
  Record figures = cloaked.figures;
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
    note(formatted("the {} row(s) that the cloak left out are in the output, uncloaked", left));
  std::vector<std::string> others = molecules.other_columns();
  std::erase(others, label);
  std::ranges::transform(others, others.begin(), excerpt);
  note(formatted("a column with a name, an id or a value computed from the structure undoes the cloak{}{}",
                 others.empty() ? "" : "; check before you release: ", join(others, ", ")));
  return figures;
}

}  // namespace

Parameters owner_parameters() {
  Parameter features = features_parameter();
  std::erase(features.choices, "frozen-degree");
  features.help = "the node features that a victim would use; auto takes labels, else attributes, else degrees";
  return Parameters{
             choice("method", "veil", cloak::Cloaks::names(), "the cloak"),
             {"rate", 1.0, "the share of the graphs to cloak", 0, 1},
             {"target_skill", 0.0,
              "search for the least budget at which victims retain no more of their skill; 0 takes --budget", 0, 1},
             {"max_budget", 0.2, "the limit of that search", 1e-6, 1},
             features,
             gnn::device_parameter(),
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
  const Cloaking cloaking = located(name, [&] { return Cloaking(set, settings); });
  if (!generated) carry_edits(set, cloaking.cloaked, cloaking.seed, details);
  output.write(
      [&](const fs::path& fresh) { write_tu(cloaking.cloaked, fresh, TuLayout::raw, generated ? nullptr : &details); });
  return cloaking.figures;
}

std::string verdict_on(const Record& figures) {
  if (figures.real("unedited") == 1)
    return "THE OUTPUT IS NOT CLOAKED: no graph got an edit. Raise --budget or --min-edits, or for attributes try "
           "--method eminf";
  const std::string unedited =
      figures.real("unedited") < 0.6
          ? ""
          : formatted(" {:.0f}% of the graphs got no edit; --min-edits lifts small graphs' budget.",
                      100 * figures.real("unedited"));
  if (figures.find("retained_skill") == nullptr) return "the protection was not measured." + unedited;
  const double retained = figures.real("retained_skill");
  if (std::isnan(retained))
    return "the protection cannot be measured: the set is tiny, or victims learn next to nothing even from the "
           "original." +
           unedited;
  return formatted("{}victims retain {:.0f}% of their skill, and could recover {:.0f}% with some clean graphs.{}{}",
                   retained > 0.5 ? "THE PROTECTION IS WEAK: " : "", 100 * retained,
                   100 * figures.real("recoverable_skill"), unedited,
                   retained > 0.25 ? " --target-skill searches for a budget that does better." : "");
}

}  // namespace graphveil::experiments
