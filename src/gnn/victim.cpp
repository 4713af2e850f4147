#include "graphveil/gnn/victim.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "graphveil/core/linear.hpp"
#include "graphveil/core/metrics.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/core/threads.hpp"
#include "graphveil/gnn/learner.hpp"

namespace graphveil::gnn {
namespace {

constexpr int most_epochs = 500;
constexpr int flat_epochs_before_cut = 20;
constexpr int flat_epochs_before_stop = 50;
constexpr double rate_after_cut = 0.25;

constexpr std::array curve_names = {"train_curve", "validation_curve", "test_curve"};

/// Training from one learning rate: the best weights, and the work spent.
struct Attempt {
  double rate = 0;
  double loss = std::numeric_limits<double>::infinity();
  std::vector<float> weights = {};
  int64_t epochs = 0, steps = 0;
  uint64_t visits = 0;
  double seconds = 0;
  std::array<std::string, 3> curves = {};
  std::exception_ptr diverged = nullptr;
};

std::vector<double> rates_to_try(const Record& settings) {
  if (settings.real("learning_rate") > 0) return {settings.real("learning_rate")};
  if (settings.count("epochs") > 0) return {0.005};
  return {0.01, 0.005, 0.001};
}

class Training {
 public:
  Training(const VictimData& data, const Record& settings)
      : data_(data),
        settings_(settings),
        design_{Architecture::from(settings), Encoding::fit(data.seen()), data.classes, settings.text("backend"),
                settings.integer("seed")},
        victim_(design_),
        train_(victim_.prepare(data.train)),
        preparation_seconds_(preparation_.seconds()),
        validation_(victim_.prepare(data.validation)),
        test_(victim_.prepare(data.test)) {}

  Record run() {
    const std::vector<double> rates = rates_to_try(settings_);
    const std::vector<Attempt> attempts = threads::map(rates.size(), [&](size_t i) {
      Attempt attempt{.rate = rates[i]};
      try {
        train(attempt);
      } catch (const Diverged&) {
        attempt.diverged = std::current_exception();
      }
      return attempt;
    });
    if (std::ranges::all_of(attempts, [](const Attempt& attempt) { return attempt.diverged != nullptr; }))
      std::rethrow_exception(attempts.back().diverged);
    const auto total = [&](auto field) {
      auto sum = attempts[0].*field;
      for (const Attempt& attempt : std::span(attempts).subspan(1)) sum += attempt.*field;
      return sum;
    };
    const Attempt& best = *std::ranges::min_element(attempts, {}, &Attempt::loss);
    victim_.backend().set_weights(best.weights);
    Record measured = test_scores(data_, victim_.logits(test_));
    measured.set_all({{"validation_loss", best.loss},
                      {"chosen_rate", best.rate},
                      {"epochs_run", total(&Attempt::epochs)},
                      {"steps", total(&Attempt::steps)},
                      {"train_seconds", preparation_seconds_ + total(&Attempt::seconds)}});
    for (size_t i = 0; i < curve_names.size(); ++i) measured.set(curve_names[i], std::string(trim(best.curves[i])));
    return measured;
  }

 private:
  void train(Attempt& attempt) const {
    Learner learner(design_);
    Random random(design_.seed, "batches");
    std::vector<const Sample*> order = addresses(train_);
    const int fixed_epochs = settings_.count("epochs");
    double rate = attempt.rate;
    int flat = 0;
    for (int epoch = 0; fixed_epochs > 0 ? epoch < fixed_epochs : epoch < most_epochs && flat < flat_epochs_before_stop;
         ++epoch) {
      const Stopwatch watch;
      random.shuffle(order);
      run_epoch(learner, order, rate, attempt);
      attempt.seconds += watch.seconds();
      ++attempt.epochs;

      const double loss = learner.loss(validation_);
      if (settings_.text("curves") == "on") {
        const std::array losses = {learner.loss(train_), loss, learner.loss(test_)};
        for (size_t i = 0; i < losses.size(); ++i) attempt.curves[i] += formatted(" {:.4g}", losses[i]);
      }
      flat = loss < attempt.loss ? 0 : flat + 1;
      if (flat > 0 && flat % flat_epochs_before_cut == 0) rate *= rate_after_cut;
      if (flat > 0) continue;
      attempt.loss = loss;
      attempt.weights = learner.backend().weights();
    }
  }

  void run_epoch(Learner& learner, Batch order, double rate, Attempt& attempt) const {
    const size_t size = settings_.count("batch");
    for (size_t first = 0; first < order.size(); first += size) {
      const Batch batch = order.subspan(first, std::min(size, order.size() - first));
      if (!data_.perturb || !data_.perturbed_only) {
        learner.step(batch, rate);
        ++attempt.steps;
      }
      if (!data_.perturb) continue;
      const std::vector<Sample> perturbed = threads::map(batch.size(), [&](size_t i) {
        return data_.perturb(learner, *data_.train[batch[i] - train_.data()], attempt.visits + i);
      });
      attempt.visits += batch.size();
      learner.step(addresses(perturbed), rate);
      ++attempt.steps;
    }
  }

  Stopwatch preparation_;
  const VictimData& data_;
  const Record& settings_;
  Design design_;
  Learner victim_;
  std::vector<Sample> train_;
  double preparation_seconds_;
  std::vector<Sample> validation_, test_;
};

}  // namespace

Parameters victim_parameters() {
  return Architecture::parameters() +
         Parameters{
             {"batch", 32, "graphs in a training step", 1, 1e6},
             {"epochs", 0, "train for exactly this many epochs; 0 stops when validation loss is flat", 0, 1e8},
             {"learning_rate", 0.0, "0 tries 0.01, 0.005 and 0.001, or with fixed epochs takes 0.005", 0, 1e30},
             choice("curves", "off", {"off", "on"}, "records the loss on each part of the split after each epoch"),
             backend_parameter(),
             seed_parameter()};
}

Record victim_metrics() {
  Record metrics = {{"accuracy", 0.0}, {"balanced_accuracy", 0.0}, {"refitted_accuracy", 0.0}, {"majority_rate", 0.0},
                    {"classes", 0},    {"validation_loss", 0.0},   {"chosen_rate", 0.0},       {"epochs_run", 0},
                    {"steps", 0},      {"train_seconds", 0.0}};
  for (const char* name : curve_names) metrics.set(name, "");
  return metrics;
}

GraphViews VictimData::seen() const {
  GraphViews both = train;
  both.insert(both.end(), validation.begin(), validation.end());
  return both;
}

Record test_scores(const VictimData& data, std::span<const float> logits) {
  const std::vector<int> truth = labels_of(data.test);
  const std::vector<int> guess = likeliest(logits, data.classes);
  const std::vector<int> refitted = cross_validated(standardised(logits, data.classes), truth, data.classes, 1e-3);
  Record measured = victim_metrics();
  measured.set_all({{"accuracy", accuracy(truth, guess)},
                    {"balanced_accuracy", balanced_accuracy(truth, guess)},
                    {"refitted_accuracy", balanced_accuracy(truth, refitted)},
                    {"majority_rate", majority_rate(truth)},
                    {"classes", std::ssize(std::set(truth.begin(), truth.end()))}});
  return measured;
}

Record train_victim(const VictimData& data, const Record& settings) { return Training(data, settings).run(); }

}  // namespace graphveil::gnn
