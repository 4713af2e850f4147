#include "graphveil/defence/defence.hpp"

#include <deque>

namespace graphveil::defence {
namespace {

Parameter defence_parameter() {
  return choice("defence", "none", Defences::names(), "what the victim does against a cloak");
}

const bool registered = Defences::add("none", {no_parameters, gnn::train_victim});

}  // namespace

Record train_after(const gnn::VictimData& data, const Record& settings, const std::function<void(Graph&)>& change) {
  gnn::VictimData changed = data;
  std::deque<Graph> copies;
  for (GraphViews* part : {&changed.train, &changed.validation, &changed.test}) {
    for (const Graph*& graph : *part) {
      change(copies.emplace_back(*graph));
      graph = &copies.back();
    }
  }
  return gnn::train_victim(changed, settings);
}

Parameters parameters() {
  Parameters all = gnn::victim_parameters() + Parameters{defence_parameter()};
  for (const std::string& name : Defences::names()) all = all + Defences::get(name).parameters();
  return all;
}

Record used_settings(const Record& settings) {
  static const Parameters common = gnn::victim_parameters() + Parameters{defence_parameter()};
  const Defence& defence = Defences::get(settings.text("defence"));
  if (defence.needs_pair_gradients) gnn::require_pair_gradients(settings.text("model"), settings.text("defence"));
  Record used = select(settings, common);
  used.set_all(select(settings, defence.parameters()));
  return used;
}

Record train_victim(const gnn::VictimData& data, const Record& settings) {
  return Defences::get(settings.text("defence")).train(data, used_settings(settings));
}

}  // namespace graphveil::defence
