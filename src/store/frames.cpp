#include "graphveil/store/frames.hpp"

#include "graphveil/core/bytes.hpp"
#include "graphveil/store/digest.hpp"

namespace graphveil::store {
namespace {

constexpr std::string_view mark = "\xF7GV\x9D";
constexpr size_t header_size = mark.size() + 2 * sizeof(uint64_t);

}  // namespace

std::string framed(std::string_view payload) {
  std::string frame(mark);
  frame.reserve(header_size + payload.size());
  frame += encode(uint64_t{payload.size()}, digest_of(payload).low);
  frame += payload;
  return frame;
}

std::optional<std::string_view> unframed(std::string_view bytes) {
  if (bytes.size() < header_size || !bytes.starts_with(mark)) return std::nullopt;
  const auto [size, checksum] = decode<std::pair<uint64_t, uint64_t>>(bytes.substr(mark.size()));
  if (size > bytes.size() - header_size) return std::nullopt;
  const std::string_view payload = bytes.substr(header_size, size);
  if (digest_of(payload).low != checksum) return std::nullopt;
  return payload;
}

void for_each_frame(std::string_view bytes, const std::function<void(std::string_view)>& visit) {
  for (size_t start = bytes.find(mark); start != std::string_view::npos;) {
    const auto payload = unframed(bytes.substr(start));
    if (payload) visit(*payload);
    start = bytes.find(mark, start + (payload ? header_size + payload->size() : 1));
  }
}

}  // namespace graphveil::store
