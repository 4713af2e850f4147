#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/gnn/learner.hpp"

/// What the cloaks that follow a source model's gradients have in common (GraphCloak, Algorithm 1).
namespace graphveil::cloak {

/// The budget's parameters and the source model's.
Parameters source_parameters();

/// Finds edits for some of a request's original graphs, by their indices, under the source model as it stands.
using Editor = std::function<std::vector<Edits>(gnn::Learner& source, std::span<const int> graphs)>;

/// In turn, edits a batch and trains the source model on the result; then edits every graph under the final model.
/// Each visit starts from the original graph, so no number of steps can pass the budget.
std::vector<Edits> craft_with_source(const Request& request, const Editor& edit);

/// Keeps the `limit` items with the highest gain, of those whose gain is positive, in O(limit) memory.
template <class Item>
class Best {
 public:
  explicit Best(size_t limit) : limit_(limit) { entries_.reserve(2 * limit + 16); }

  void offer(float gain, Item item) {
    if (!(gain > threshold_)) return;
    entries_.push_back({gain, offered_++, item});
    if (entries_.size() >= 2 * limit_ + 16) trim();
  }

  std::vector<Item> items() && {
    trim();
    std::ranges::sort(entries_, is_better);
    std::vector<Item> result;
    result.reserve(entries_.size());
    for (const Entry& entry : entries_) result.push_back(entry.item);
    return result;
  }

 private:
  struct Entry {
    float gain;
    uint32_t turn;
    Item item;
  };

  static constexpr auto is_better = [](const Entry& a, const Entry& b) {
    return a.gain > b.gain || (a.gain == b.gain && a.turn < b.turn);
  };

  void trim() {
    if (entries_.size() <= limit_) return;
    std::ranges::nth_element(entries_, entries_.begin() + limit_, is_better);
    threshold_ = entries_[limit_].gain;
    entries_.resize(limit_);
  }

  size_t limit_;
  uint32_t offered_ = 0;
  float threshold_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace graphveil::cloak
