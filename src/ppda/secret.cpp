#include "graphveil/ppda/secret.hpp"

#include <sodium.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "graphveil/core/error.hpp"

namespace graphveil::ppda {

Secret::Secret() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw std::runtime_error("libsodium cannot start");
}

Secret Secret::fresh() {
  Secret secret;
  randombytes_buf(secret.bytes_.data(), secret.bytes_.size());
  return secret;
}

Secret Secret::throwaway(int64_t seed) { return Secret().derive(formatted("seed {}", seed)); }

Secret Secret::from_hex(std::string_view digits) {
  Secret secret;
  size_t length = 0;
  const int status = sodium_hex2bin(secret.bytes_.data(), secret.bytes_.size(), digits.data(), digits.size(), nullptr,
                                    &length, nullptr);
  require(status == 0 && length == secret.bytes_.size(), "its secret is not 64 hexadecimal digits");
  return secret;
}

std::string Secret::hex() const {
  std::string digits(2 * bytes_.size(), '\0');
  sodium_bin2hex(digits.data(), digits.size() + 1, bytes_.data(), bytes_.size());
  return digits;
}

Secret Secret::derive(std::string_view purpose) const {
  Secret derived;
  crypto_generichash(derived.bytes_.data(), derived.bytes_.size(),
                     reinterpret_cast<const unsigned char*>(purpose.data()), purpose.size(), bytes_.data(),
                     bytes_.size());
  return derived;
}

std::string Secret::tag(std::string_view facts) const { return derive("tag").derive(facts).hex().substr(0, 32); }

numeric::Vector Secret::normals(uint64_t index, numeric::Index count) const {
  std::vector<uint64_t> words(count + count % 2);
  const auto nonce = std::bit_cast<std::array<unsigned char, crypto_stream_chacha20_NONCEBYTES>>(index);
  crypto_stream_chacha20(reinterpret_cast<unsigned char*>(words.data()), words.size() * sizeof words[0], nonce.data(),
                         bytes_.data());
  numeric::Vector draws(count);
  for (numeric::Index i = 0; i < count; i += 2) {  // Box and Muller's method
    const double length = std::sqrt(-2 * std::log((static_cast<double>(words[i]) + 0.5) * 0x1p-64));
    const double angle = 2 * std::numbers::pi * static_cast<double>(words[i + 1]) * 0x1p-64;
    draws(i) = length * std::cos(angle);
    if (i + 1 < count) draws(i + 1) = length * std::sin(angle);
  }
  return draws;
}

}  // namespace graphveil::ppda
