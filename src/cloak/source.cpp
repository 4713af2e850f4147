#include "graphveil/cloak/source.hpp"

#include <numeric>

#include "graphveil/core/stop.hpp"
#include "graphveil/core/threads.hpp"

namespace graphveil::cloak {

Parameters source_parameters() {
  std::vector<std::string> models = gnn::Models::names();
  models.emplace_back("victim");
  const gnn::Architecture usual;
  return budget_parameters() + Parameters{choice("source", usual.model, models,
                                                 "the model whose gradients craft the cloak; victim takes `model`"),
                                          {"source_width", usual.width, "the source model's width", 1, 4096},
                                          {"source_depth", usual.depth, "the source model's depth", 1, 64},
                                          {"craft_steps", 500, "batches on which the source model is trained", 0, 1e8},
                                          gnn::backend_parameter()};
}

std::vector<Edits> craft_with_source(const Request& request, const Editor& edit) {
  constexpr size_t batch_size = 32;
  constexpr double rate = 0.005;
  const Record& settings = request.settings;
  // A seed of its own: a victim that started from the source's weights would flatter the cloak.
  const auto seed = static_cast<int64_t>(Random(request.seed(), "source").bits());
  gnn::Learner source({{settings.text("source"), settings.count("source_width"), settings.count("source_depth")},
                       Encoding::fit(request.graphs),
                       request.classes,
                       settings.text("backend"),
                       seed});
  Random random(seed, "batches");
  std::vector<int> waiting;
  for (int step = 0; step < settings.count("craft_steps"); ++step) {
    if (waiting.empty()) waiting = random.permutation(request.graphs.size());
    const std::vector<int> graphs(waiting.rbegin(), waiting.rbegin() + std::min(batch_size, waiting.size()));
    waiting.resize(waiting.size() - graphs.size());
    const std::vector<Edits> edits = edit(source, graphs);
    const std::vector<gnn::Sample> batch = threads::map(
        graphs.size(), [&](size_t i) { return source.prepare_by_node(edited(*request.graphs[graphs[i]], edits[i])); });
    source.step(gnn::addresses(batch), rate);
  }

  std::vector<Edits> all;
  while (all.size() < request.graphs.size()) {
    stop::check();
    std::vector<int> graphs(std::min(batch_size, request.graphs.size() - all.size()));
    std::iota(graphs.begin(), graphs.end(), all.size());
    std::ranges::move(edit(source, graphs), std::back_inserter(all));
  }
  return all;
}

}  // namespace graphveil::cloak
