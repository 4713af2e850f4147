#pragma once

#include "experiments/release.hpp"
#include "graphveil/experiments/data.hpp"
#include "graphveil/sweep/experiment.hpp"

/// What the experiments on cloaked graphs have in common. `craft` depends on the method's own parameters alone, so
/// all victims, detectors and poison rates share it.
namespace graphveil::experiments {

/// The data set, the method, the poison rate, and every method's own.
Parameters cloak_parameters();

/// Graphs as a cell's settings name them, after `choose_features`.
struct Study {
  GraphSet set;
  std::string hash;
  std::vector<int> other_labels = {};  ///< If the settings have `other_label`.
  std::pair<std::string, std::string> label_names = {};
};

inline std::string hash_of(const Study& study) { return study.hash; }

/// A cell's data and its cloak, from which an experiment plans the rest.
class CloakPlan {
 public:
  /// Settles the cell's automatic settings.
  CloakPlan(Record& cell, const fs::path& data_folder);

  [[nodiscard]] bool is_cloaked() const { return !recipe.steps.empty() && recipe.steps[0].stage == "craft"; }

  /// Adds a step that works on the released graphs.
  void add(std::string stage, int version, Record settings, double seconds);
  void add_training(std::string stage);

  sweep::Recipe recipe;
  double graphs = 0, nodes = 0, edges = 0, pairs = 0;

 private:
  [[nodiscard]] Record with_data(Record settings) const;
  [[nodiscard]] double pass_seconds(int64_t width, int64_t depth) const;
  void add_craft(bool has_features);

  const Record& cell_;
};

/// Refuses a method that cannot work on these graphs. Returns the settings that its edits depend on.
Record method_settings(const Record& settings, bool has_features);

Study load_study(const Record& settings, const fs::path& data_folder, bool tell);

/// A rank keeps the one that it used last.
const Study& study_for(const sweep::Context& context);

/// With the step's cloak, if it has one, at the step's poison rate but no more than `most_rate`.
Release release_for(const sweep::Context& context, double most_rate = 1);

sweep::Outcome run_craft(const sweep::Context& context);

/// For a step that reads the cloak. Without one, no `craft` has reported its time.
sweep::Outcome last_outcome(const sweep::Context& context, Record measured);

/// Trains a victim on the release, and tests it on the set's clean test graphs.
Record train_on(const GraphSet& set, const Release& release, const Record& settings);

}  // namespace graphveil::experiments
