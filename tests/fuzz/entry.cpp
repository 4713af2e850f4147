#include "graphveil/core/error.hpp"
#include "target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const graphveil::InputError&) {
    return 0;
  }
  return 0;
}
