#include "graphveil/core/random.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace graphveil {
namespace {

uint64_t stream_key(int64_t seed, std::string_view purpose, uint64_t index) {
  uint64_t key = scramble(static_cast<uint64_t>(seed));
  for (const char letter : purpose) key = scramble(key ^ static_cast<unsigned char>(letter));
  return scramble(key ^ scramble(index));
}

}  // namespace

Random::Random(int64_t seed, std::string_view purpose, uint64_t index) : engine_(stream_key(seed, purpose, index)) {}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<int> Random::permutation(size_t size) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order);
  return order;
}

}  // namespace graphveil
