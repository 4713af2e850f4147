#include "experiments/release.hpp"

#include "graphveil/cloak/cloak.hpp"

namespace graphveil::experiments {

Release::Release(const GraphSet& set, int64_t seed, const std::string& cloak, double poison_rate)
    : split(stratified_split(set, seed)), original(set.views(split.released())), released(original) {
  if (cloak.empty()) return;
  const auto edits = decode_edits(cloak);
  poisoned = cloak::poisoned(original.size(), poison_rate, seed);
  cloaked_.reserve(poisoned.size());
  for (const int place : poisoned) released[place] = &cloaked_.emplace_back(edited(*original[place], edits.at(place)));
}

GraphViews Release::poisoned_of(const GraphViews& graphs) const {
  GraphViews some;
  for (const int place : poisoned) some.push_back(graphs[place]);
  return some;
}

}  // namespace graphveil::experiments
