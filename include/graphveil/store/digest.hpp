#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace graphveil::store {

/// A 128-bit XXH3 hash. It guards against accidents, not against forgery.
struct Digest {
  uint64_t high = 0, low = 0;

  [[nodiscard]] std::string hex() const;
  auto operator<=>(const Digest&) const = default;
  void fields(auto& visit) { visit(high, low); }

  struct Hash {
    size_t operator()(const Digest& digest) const { return digest.low; }
  };
};

Digest digest_of(std::string_view bytes);

}  // namespace graphveil::store
