#include "graphveil/gnn/victim.hpp"

#include <algorithm>
#include <limits>

#include "graphveil/core/metrics.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/gnn/learner.hpp"

namespace graphveil::gnn {
namespace {

constexpr int most_epochs = 500;
constexpr int flat_epochs_before_cut = 20;
constexpr int flat_epochs_before_stop = 50;
constexpr double rate_after_cut = 0.25;

/// The best weights so far, and the work spent, over all learning rates.
struct Search {
  double loss = std::numeric_limits<double>::infinity();
  std::vector<float> weights;
  double rate = 0;
  int64_t epochs = 0, steps = 0;
  double seconds = 0;
};

std::vector<double> rates_to_try(const Record& settings) {
  if (settings.real("learning_rate") > 0) return {settings.real("learning_rate")};
  if (settings.count("epochs") > 0) return {0.005};
  return {0.01, 0.005, 0.001};
}

void train_at(double first_rate, const Design& design, const std::vector<Sample>& train,
              const std::vector<Sample>& validation, const Record& settings, Search& search) {
  Learner learner(design);
  Random random(design.seed, "batches");
  std::vector<const Sample*> order = addresses(train);
  const size_t batch = settings.count("batch");
  const int fixed_epochs = settings.count("epochs");
  double rate = first_rate;
  double lowest = std::numeric_limits<double>::infinity();
  int flat = 0;
  for (int epoch = 0; fixed_epochs > 0 ? epoch < fixed_epochs : epoch < most_epochs && flat < flat_epochs_before_stop;
       ++epoch) {
    const Stopwatch watch;
    random.shuffle(order);
    for (size_t first = 0; first < order.size(); first += batch, ++search.steps) {
      learner.step(Batch(order).subspan(first, std::min(batch, order.size() - first)), rate);
    }
    search.seconds += watch.seconds();
    ++search.epochs;

    const double loss = learner.loss(validation);
    flat = loss < lowest ? 0 : flat + 1;
    lowest = std::min(lowest, loss);
    if (flat > 0 && flat % flat_epochs_before_cut == 0) rate *= rate_after_cut;
    if (loss < search.loss) {
      search.loss = loss;
      search.weights = learner.backend().weights();
      search.rate = first_rate;
    }
  }
}

}  // namespace

Parameters victim_parameters() {
  return Architecture::parameters() +
         Parameters{{"batch", 32, "graphs in a training step", 1, 1e6},
                    {"epochs", 0, "train for exactly this many epochs; 0 stops when validation loss is flat", 0, 1e8},
                    {"learning_rate", 0.0, "0 tries 0.01, 0.005 and 0.001, or with fixed epochs takes 0.005", 0, 1e30},
                    backend_parameter(),
                    seed_parameter()};
}

Record victim_metrics() {
  return {{"accuracy", 0.0},    {"balanced_accuracy", 0.0}, {"majority_rate", 0.0}, {"validation_loss", 0.0},
          {"chosen_rate", 0.0}, {"epochs_run", 0},          {"steps", 0},           {"train_seconds", 0.0}};
}

Record train_victim(const VictimData& data, const Record& settings) {
  const Stopwatch preparation;
  GraphViews seen = data.train;
  seen.insert(seen.end(), data.validation.begin(), data.validation.end());
  const Design design{Architecture::from(settings), Encoding::fit(seen), data.classes, settings.text("backend"),
                      settings.integer("seed")};
  Learner victim(design);
  const std::vector<Sample> train = victim.prepare(data.train);
  Search search;
  search.seconds = preparation.seconds();
  const std::vector<Sample> validation = victim.prepare(data.validation);

  const std::vector<double> rates = rates_to_try(settings);
  size_t diverged = 0;
  for (const double rate : rates) {
    try {
      train_at(rate, design, train, validation, settings, search);
    } catch (const Diverged&) {
      if (++diverged == rates.size()) throw;
    }
  }

  victim.backend().set_weights(search.weights);
  const std::vector<int> guess = victim.predict(victim.prepare(data.test));
  std::vector<int> truth;
  for (const Graph* graph : data.test) truth.push_back(graph->label);
  return {{"accuracy", accuracy(truth, guess)},
          {"balanced_accuracy", balanced_accuracy(truth, guess)},
          {"majority_rate", majority_rate(truth)},
          {"validation_loss", search.loss},
          {"chosen_rate", search.rate},
          {"epochs_run", search.epochs},
          {"steps", search.steps},
          {"train_seconds", search.seconds}};
}

}  // namespace graphveil::gnn
