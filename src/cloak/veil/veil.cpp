// Veil writes each graph's class into it so plainly that a model learns nothing else. It tries several such
// signatures on small victims of its own, and keeps the one after which they know least about clean graphs.
#include <algorithm>
#include <cmath>

#include "cloak/veil/signature.hpp"
#include "graphveil/core/threads.hpp"
#include "graphveil/gnn/victim.hpp"

namespace graphveil::cloak {
namespace {

constexpr size_t most_learned = 1600;
constexpr size_t most_tested = 1000;
constexpr size_t batch_size = 32;

Parameters parameters() {
  return budget_parameters() +
         Parameters{{"veil_trials", 8, "veil: signatures to try", 1, 1000}, gnn::backend_parameter()};
}

/// Graphs to cloak and learn from, and others to test on as they are. In a small set the two overlap.
class Trial {
 public:
  explicit Trial(const Request& request)
      : request_(request), learned_(Random(request.seed(), "veil sample").permutation(request.graphs.size())) {
    for (size_t i = learned_.size(); i-- > 0 && clean_.test.size() < most_tested;)
      clean_.test.push_back(request.graphs[learned_[i]]);
    clean_.classes = request.classes;
    learned_.resize(std::min(learned_.size(), most_learned));
  }

  [[nodiscard]] std::vector<Edits> edits_by(const Signature& signature) const { return signature(learned_); }

  /// What a victim keeps, and half of what it could recover by moving its thresholds.
  [[nodiscard]] double skill_after(const std::vector<Edits>& edits, const std::string& model, int64_t seed) const {
    std::vector<Graph> cloaked =
        threads::map(edits.size(), [&](size_t i) { return edited(*request_.graphs[learned_[i]], edits[i]); });
    const GraphSet set{std::move(cloaked), {}};
    gnn::Learner victim(
        {{model}, Encoding::fit(set.views()), request_.classes, request_.settings.text("backend"), seed});
    const std::vector<gnn::Sample> samples = victim.prepare(set.views());
    std::vector<const gnn::Sample*> order = gnn::addresses(samples);
    Random random(seed, "batches");
    const size_t steps = 200 + samples.size() / 2;
    for (size_t step = 0, first = order.size(); step < steps; ++step, first += batch_size) {
      if (first + batch_size > order.size()) {
        random.shuffle(order);
        first = 0;
      }
      victim.step(gnn::Batch(order).subspan(first, std::min(batch_size, order.size())),
                  step < steps * 3 / 4 ? 0.01 : 0.0025);
    }
    const Record scores = gnn::test_scores(clean_, victim.logits(victim.prepare(clean_.test)));
    const double chance = 1.0 / scores.count("classes");
    return std::abs(scores.real("balanced_accuracy") - chance) +
           std::max(scores.real("refitted_accuracy") - chance, 0.0) / 2;
  }

 private:
  const Request& request_;
  std::vector<int> learned_;
  gnn::VictimData clean_;
};

struct Candidate {
  Signature signature;
  std::vector<Edits> tried;
  double skill = 0;
};

std::vector<Edits> craft(const Request& request) {
  SignatureSource source = request.graphs[0]->tags.empty() ? nullptr : label_signatures(request);
  if (!source) source = degree_signatures(request);
  Random random(request.seed(), "veil");
  std::vector<Candidate> field(request.settings.count("veil_trials"));
  for (int trial = 0; Candidate& candidate : field) candidate.signature = source(trial++, random);

  // Each round tries one more kind of victim, and the worse half drops out.
  const Trial trial(request);
  constexpr std::array models = {"gcn", "gin", "sage", "gat"};
  for (size_t round = 0; field.size() > 1; ++round) {
    std::vector<int64_t> seeds(field.size());
    for (int64_t& seed : seeds) seed = static_cast<int64_t>(random.bits() >> 1);
    threads::for_each(field.size(), [&](size_t i) {
      if (round == 0) field[i].tried = trial.edits_by(field[i].signature);
      field[i].skill += trial.skill_after(field[i].tried, models[round % models.size()], seeds[i]);
    });
    std::ranges::stable_sort(field, {}, &Candidate::skill);
    field.resize((field.size() + 1) / 2);
  }

  // In random order, so that no class gets the last of what the drift allows.
  const std::vector<int> order = random.permutation(request.graphs.size());
  std::vector<Edits> all(order.size());
  for (auto index = order.begin(); Edits& edits : field[0].signature(order)) all[*index++] = std::move(edits);
  return all;
}

const bool registered = Cloaks::add("veil", {.parameters = parameters, .craft = craft});

}  // namespace
}  // namespace graphveil::cloak
