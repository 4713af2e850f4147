#include "graphveil/core/record.hpp"

#include <algorithm>
#include <stdexcept>

#include "graphveil/core/text.hpp"

namespace graphveil {

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return formatted("{}", held); }, value);
}

void Record::set(std::string_view name, Value value) {
  const auto field = std::ranges::find(fields_, name, &Field::first);
  if (field == fields_.end()) {
    fields_.emplace_back(name, std::move(value));
  } else {
    field->second = std::move(value);
  }
}

void Record::set_all(const Record& other) {
  for (const auto& [name, value] : other) set(name, value);
}

const Value* Record::find(std::string_view name) const {
  const auto field = std::ranges::find(fields_, name, &Field::first);
  return field == fields_.end() ? nullptr : &field->second;
}

const Value& Record::at(std::string_view name) const {
  const Value* value = find(name);
  if (value == nullptr) throw std::logic_error(formatted("'{}' is read but was never declared", name));
  return *value;
}

}  // namespace graphveil
