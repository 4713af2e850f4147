#pragma once

#include <array>
#include <string>
#include <string_view>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::ppda {

/// 256 bits from which libsodium derives further secrets, public tags and random numbers, alike on any machine.
class Secret {
 public:
  /// From the system's randomness.
  static Secret fresh();
  /// No secret at all: for simulations, which write no share.
  static Secret throwaway(int64_t seed);
  /// Refuses anything but 64 hexadecimal digits.
  static Secret from_hex(std::string_view digits);

  [[nodiscard]] std::string hex() const;
  /// Keyed BLAKE2b.
  [[nodiscard]] Secret derive(std::string_view purpose) const;
  /// Tells holders of one secret whether they have the same `facts`, and tells nobody else what those are.
  [[nodiscard]] std::string tag(std::string_view facts) const;
  /// Standard normal draws from the ChaCha20 stream of this `index`.
  [[nodiscard]] numeric::Vector normals(uint64_t index, numeric::Index count) const;

 private:
  Secret();

  std::array<unsigned char, 32> bytes_{};
};

}  // namespace graphveil::ppda
