#include "graphveil/core/random.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace graphveil {
namespace {

double box_muller(double first, double second) {
  return std::sqrt(-2 * std::log(1 - first)) * std::cos(2 * std::numbers::pi * second);
}

}  // namespace
namespace {

uint64_t stream_key(int64_t seed, std::string_view purpose, uint64_t index) {
  uint64_t key = scramble(static_cast<uint64_t>(seed));
  for (const char letter : purpose) key = scramble(key ^ static_cast<unsigned char>(letter));
  return scramble(key ^ scramble(index));
}

}  // namespace

Random::Random(int64_t seed, std::string_view purpose, uint64_t index) : engine_(stream_key(seed, purpose, index)) {}

double Random::normal() {
  const double first = uniform();
  return box_muller(first, uniform());
}

double RandomTable::normal(uint64_t row, uint64_t column) const {
  return box_muller(uniform(row, 2 * column), uniform(row, 2 * column + 1));
}

std::vector<int> Random::permutation(size_t size) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order);
  return order;
}

}  // namespace graphveil
