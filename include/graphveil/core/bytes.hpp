#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

/// The binary encoding of messages, journals and stored artefacts. Numbers are little-endian, a sequence is its
/// length (LEB128) and its items, and a struct takes part through `void fields(auto& visit) { visit(a, b); }`.
namespace graphveil {

static_assert(std::endian::native == std::endian::little, "stored formats are little-endian");

template <class Item>
concept Scalar = std::is_arithmetic_v<Item> || std::is_enum_v<Item>;

template <class Items>
concept Sequence = requires(Items items) { items.resize(1); };

class Encoder {
 public:
  void operator()(const auto&... items) { (put(items), ...); }
  std::string bytes;

 private:
  void put_length(size_t length) {
    for (; length >= 128; length >>= 7) bytes += static_cast<char>(length | 128);
    bytes += static_cast<char>(length);
  }

  template <class Item>
  void put(const Item& item) {
    if constexpr (Scalar<Item>) {
      bytes.append(reinterpret_cast<const char*>(&item), sizeof item);
    } else if constexpr (Sequence<Item>) {
      put_length(item.size());
      if constexpr (Scalar<typename Item::value_type>) {
        bytes.append(reinterpret_cast<const char*>(item.data()), item.size() * sizeof item[0]);
      } else {
        for (const auto& part : item) put(part);
      }
    } else if constexpr (requires { item.second; }) {
      (*this)(item.first, item.second);
    } else if constexpr (requires { item.valueless_by_exception(); }) {
      put_length(item.index());
      std::visit(*this, item);
    } else {
      const_cast<Item&>(item).fields(*this);  // one `fields` serves both directions; this one only reads
    }
  }
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... items) { (get(items), ...); }
  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  static void expect(bool sound) {
    if (!sound) throw std::runtime_error("encoded data is damaged");
  }

  void take(void* target, size_t size) {
    expect(size <= rest_.size());
    if (size > 0) std::memcpy(target, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  size_t get_length() {
    size_t length = 0;
    uint8_t byte = 128;
    for (int shift = 0; byte >= 128; shift += 7) {
      expect(shift < 64);
      take(&byte, 1);
      length |= static_cast<size_t>(byte & 127) << shift;
    }
    return length;
  }

  template <size_t index = 0, class Variant>
  void get_alternative(Variant& item, size_t wanted) {
    if constexpr (index == std::variant_size_v<Variant>) {
      expect(false);
    } else if (wanted == index) {
      get(item.template emplace<index>());
    } else {
      get_alternative<index + 1>(item, wanted);
    }
  }

  template <class Item>
  void get(Item& item) {
    if constexpr (Scalar<Item>) {
      take(&item, sizeof item);
    } else if constexpr (Sequence<Item>) {
      const size_t length = get_length();
      expect(length <= rest_.size());
      item.resize(length);
      if constexpr (Scalar<typename Item::value_type>) {
        take(item.data(), length * sizeof item[0]);
      } else {
        for (auto& part : item) get(part);
      }
    } else if constexpr (requires { item.second; }) {
      (*this)(item.first, item.second);
    } else if constexpr (requires { item.valueless_by_exception(); }) {
      get_alternative(item, get_length());
    } else {
      item.fields(*this);
    }
  }

  std::string_view rest_;
};

std::string encode(const auto&... items) {
  Encoder encoder;
  encoder(items...);
  return std::move(encoder.bytes);
}

template <class Item>
Item decode(std::string_view bytes) {
  Item item{};
  Decoder decoder(bytes);
  decoder(item);
  return item;
}

}  // namespace graphveil
