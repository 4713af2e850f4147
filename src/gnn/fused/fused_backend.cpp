#include <ATen/Context.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "gnn/fused/engine.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::gnn {
namespace {

/// Weight decay drives unused weights through the denormal range, where some processors are 100 times slower.
struct FlushDenormals {
  FlushDenormals() { at::Context::setFlushDenormal(true); }
  ~FlushDenormals() { at::Context::setFlushDenormal(false); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
};

constexpr size_t most_parts = 8;

class FusedBackend final : public Backend {
 public:
  explicit FusedBackend(const Program& program)
      : program_(program),
        weights_(program.weight_count),
        mean_(program.weight_count),
        square_(program.weight_count),
        engines_(threads::count()) {}

  [[nodiscard]] bool merges() const override { return true; }
  [[nodiscard]] std::vector<float> weights() const override { return {weights_.begin(), weights_.end()}; }
  [[nodiscard]] std::vector<float> gradient() const override {
    return {gradients_[0].data(), gradients_[0].data() + weights_.size()};
  }

  void set_weights(std::span<const float> weights) override {
    std::ranges::copy(weights, weights_.begin());
    weights_changed();
  }

  float backward(Batch batch, std::span<const float> keep) override {
    cut(batch);
    const float scale = 1 / static_cast<float>(batch.size());
    const size_t keep_step = keep.size() / batch.size();
    std::array<float, most_parts> losses{};
    const auto run = [&](size_t part) {
      const FlushDenormals flush;
      losses[part] =
          engine().loss_and_gradient(parts_[part], keep.subspan((parts_[part].data() - batch.data()) * keep_step),
                                     scale, gradients_[part].fit(weights_.size()));
    };
    threads::for_each(parts_.size(), std::cref(run));
    for (size_t part = 1; part < parts_.size(); ++part)
      kernels::add({.out = gradients_[0].data(), .addend = gradients_[0].data()}, gradients_[part].data(),
                   weights_.size());
    return scale * std::accumulate(losses.begin(), losses.end(), 0.0F);
  }

  void update(const AdamStep& step) override {
    const FlushDenormals flush;
    kernels::adam(weights_.data(), gradients_[0].data(), mean_.data(), square_.data(), mean_.size(), step);
    weights_changed();
  }

  std::vector<float> logits(Batch batch) override {
    cut(batch);
    std::vector<float> all(batch.size() * program_.classes());
    threads::for_each(parts_.size(), [&](size_t part) {
      const FlushDenormals flush;
      engine().logits(parts_[part], &all[(parts_[part].data() - batch.data()) * program_.classes()]);
    });
    return all;
  }

  Sensitivity sensitivity(const Sample& sample, Wanted wanted) override {
    const FlushDenormals flush;
    return engine().sensitivity(sample, wanted);
  }

 private:
  Engine& engine() {
    std::unique_ptr<Engine>& own = engines_.at(threads::index());
    if (!own) own = std::make_unique<Engine>(program_, weights_.data());
    return *own;
  }

  void weights_changed() {
    for (const auto& engine : engines_) {
      if (engine) engine->weights_changed();
    }
  }

  /// Into parts of about equal work, each of which is worth a thread and a gradient of its own.
  void cut(Batch batch) {
    constexpr size_t least_effort = 1'500'000;  // multiplications in a forward pass; some 70 microseconds in all
    constexpr size_t fewest_rows = 256;
    const size_t width = padded(program_.hidden_width());
    const auto effort_of = [&](Batch graphs) {
      const auto [rows, entries] = size_of(graphs);
      return program_.operations.size() / 3 * width * (rows * width + 2 * entries);
    };
    const size_t effort = effort_of(batch);
    const size_t parts = std::bit_floor(
        std::clamp<size_t>(std::min(effort / least_effort, size_of(batch).rows / fewest_rows), 1, most_parts));
    parts_.clear();
    size_t first = 0;
    for (size_t next = 0, done = 0; parts_.size() + 1 < parts && next + 1 < batch.size();) {
      done += effort_of(batch.subspan(next++, 1));
      if (done * parts < effort * (parts_.size() + 1)) continue;
      parts_.push_back(batch.subspan(first, next - first));
      first = next;
    }
    parts_.push_back(batch.subspan(first));
  }

  Program program_;
  hwy::AlignedVector<float> weights_, mean_, square_;
  std::vector<std::unique_ptr<Engine>> engines_;  ///< By thread.
  std::vector<Batch> parts_;
  std::array<Buffer, most_parts> gradients_;  ///< By part; the first ends as their sum.
};

const bool registered =
    Backends::add("fused", {[](const Program& program) { return std::make_unique<FusedBackend>(program); }});

}  // namespace
}  // namespace graphveil::gnn
