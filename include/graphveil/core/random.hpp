#pragma once

#include <cstdint>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

namespace graphveil {

/// A bijection that spreads each input bit over the whole word (the SplitMix64 finaliser).
constexpr uint64_t scramble(uint64_t word) {
  word += 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// One stream of random numbers for each seed, purpose and index, so that no draw shifts another purpose's.
/// The distributions are written out because those of <random> differ between standard libraries.
class Random {
 public:
  Random(int64_t seed, std::string_view purpose, uint64_t index = 0);

  uint64_t bits() { return engine_(); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  /// In [0, bound).
  int below(size_t bound) { return static_cast<int>(bits() % bound); }
  double normal();

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }
  std::vector<int> permutation(size_t size);

 private:
  std::mt19937_64 engine_;
};

/// Random numbers by row and column, so that each rank draws its own rows and all agree on the whole.
class RandomTable {
 public:
  RandomTable(int64_t seed, std::string_view purpose) : key_(Random(seed, purpose).bits()) {}

  /// In [0, 1).
  [[nodiscard]] double uniform(uint64_t row, uint64_t column) const {
    return static_cast<double>(scramble(scramble(key_ + row) + column) >> 11) * 0x1p-53;
  }
  [[nodiscard]] double normal(uint64_t row, uint64_t column) const;

 private:
  uint64_t key_;
};

}  // namespace graphveil
