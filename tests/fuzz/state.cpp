// The frames and the binary encoding of a sweep's state.
#include "graphveil/core/bytes.hpp"
#include "graphveil/core/record.hpp"
#include "graphveil/graph/edits.hpp"
#include "graphveil/store/frames.hpp"
#include "target.hpp"

void parse(std::string_view bytes) {
  using namespace graphveil;
  store::for_each_frame(bytes, [](std::string_view /*payload*/) {});
  if (store::unframed(store::framed(bytes)) != bytes) throw std::logic_error("a frame does not read back");
  try {
    decode<Record>(bytes);
    decode_edits(bytes);
  } catch (const std::runtime_error& damaged) {
    return;
  }
}
