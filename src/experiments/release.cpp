#include "experiments/release.hpp"

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/bytes.hpp"

namespace graphveil::experiments {

Release::Release(const GraphSet& set, int64_t seed, const std::string& cloak, double poison_rate)
    : split(stratified_split(set, seed)), original(set.views(split.released())), released(original) {
  if (cloak.empty()) return;
  const auto edits = decode<std::vector<Edits>>(cloak);
  poisoned = cloak::poisoned(original.size(), poison_rate, seed);
  cloaked_.reserve(poisoned.size());
  for (const int place : poisoned) released[place] = &cloaked_.emplace_back(edited(*original[place], edits.at(place)));
}

}  // namespace graphveil::experiments
