#include "graphveil/store/digest.hpp"

#include <xxhash.h>

#include "graphveil/core/text.hpp"

namespace graphveil::store {

std::string Digest::hex() const { return formatted("{:016x}{:016x}", high, low); }

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

}  // namespace graphveil::store
