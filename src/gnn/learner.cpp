#include "graphveil/gnn/learner.hpp"

#include <algorithm>
#include <cmath>

#include "graphveil/core/linear.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::gnn {

const Parameter& backend_parameter() {
  static const Parameter parameter =
      choice("backend", Backends::has("fused") ? "fused" : "aten", Backends::names(),
             "fused SIMD operations, or the slower plain ATen reference; see also device");
  return parameter;
}

std::vector<const Sample*> addresses(const std::vector<Sample>& samples) {
  std::vector<const Sample*> result;
  result.reserve(samples.size());
  for (const Sample& sample : samples) result.push_back(&sample);
  return result;
}

Learner::Learner(const Design& design)
    : encoding_(design.encoding),
      program_(build_program(design.architecture, design.encoding.width, design.classes)),
      backend_(Backends::get(design.backend).make(program_)),
      dropout_(design.seed, "dropout") {
  backend_->set_weights(program_.initial_weights(design.seed));
}

Sample Learner::prepare(const Graph& graph) const {
  return make_sample(graph, encoding_, program_, backend_->merges());
}

Sample Learner::prepare_by_node(const Graph& graph) const { return make_sample(graph, encoding_, program_, false); }

std::vector<Sample> Learner::prepare(const GraphViews& graphs) const {
  return threads::map(graphs.size(), [&](size_t i) {
    Sample sample = prepare(*graphs[i]);
    backend_->make_resident(sample);
    return sample;
  });
}

void Learner::step(Batch batch, double rate) {
  stop::check();
  if (program_.dropout > 0) {
    keep_.resize(batch.size() * padded(program_.hidden_width()));
    const float threshold = program_.dropout * 256;
    const float boost = 1 / (1 - program_.dropout);
    uint64_t bits = 0;
    for (size_t i = 0; i < keep_.size(); ++i, bits >>= 8) {
      if (i % 8 == 0) bits = dropout_.bits();
      keep_[i] = boost * static_cast<float>(static_cast<float>(bits & 255) >= threshold);
    }
  }
  const float loss = backend_->backward(batch, keep_);
  const auto time = static_cast<double>(++steps_);
  if (!std::isfinite(loss)) throw Diverged(formatted("training diverged: the loss is not finite at step {}", steps_));
  backend_->update({.step_size = static_cast<float>(rate / (1 - std::pow(AdamStep::beta1, time))),
                    .correction = static_cast<float>(1 / std::sqrt(1 - std::pow(AdamStep::beta2, time)))});
}

std::vector<float> Learner::logits(const std::vector<Sample>& samples) {
  constexpr size_t at_once = 32;  // bounds the ATen back end's memory
  const std::vector<const Sample*> all = addresses(samples);
  std::vector<float> result;
  for (size_t first = 0; first < all.size(); first += at_once) {
    const auto part = backend_->logits(Batch(all).subspan(first, std::min(at_once, all.size() - first)));
    result.insert(result.end(), part.begin(), part.end());
  }
  if (!std::ranges::all_of(result, [](float logit) { return std::isfinite(logit); })) {
    throw Diverged("training diverged: the network's output is not finite");
  }
  return result;
}

double Learner::loss(const std::vector<Sample>& samples) {
  const std::vector<float> all = logits(samples);
  const size_t classes = program_.classes();
  double total = 0;
  for (size_t i = 0; i < samples.size(); ++i)
    total += cross_entropy(std::span(all).subspan(i * classes, classes), samples[i].label);
  return total / static_cast<double>(samples.size());
}

}  // namespace graphveil::gnn
