#include "graphveil/cloak/source.hpp"

#include "graphveil/core/stop.hpp"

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
  const auto edits_for = [&](size_t index) {
    stop::check();
    return edit(source, *request.graphs[index], request.budget(index));
  };

  Random random(seed, "batches");
  std::vector<int> waiting;
  for (int step = 0; step < settings.count("craft_steps"); ++step) {
    if (waiting.empty()) waiting = random.permutation(request.graphs.size());
    std::vector<gnn::Sample> batch;
    for (; batch.size() < batch_size && !waiting.empty(); waiting.pop_back()) {
      batch.push_back(source.prepare_by_node(edited(*request.graphs[waiting.back()], edits_for(waiting.back()))));
    }
    source.step(gnn::addresses(batch), rate);
  }

  std::vector<Edits> all(request.graphs.size());
  for (size_t index = 0; index < all.size(); ++index) all[index] = edits_for(index);
  return all;
}

}  // namespace graphveil::cloak
