#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace graphveil {

using Value = std::variant<int64_t, double, std::string>;

/// Numbers get the fewest digits that read back to the same value.
std::string to_text(const Value& value);

/// Named values in a fixed order: the settings of a task, or its metrics.
class Record {
 public:
  using Field = std::pair<std::string, Value>;

  Record() = default;
  Record(std::initializer_list<Field> fields) : fields_(fields) {}

  void set(std::string_view name, Value value);
  void set_all(const Record& other);

  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] const Value& at(std::string_view name) const;
  [[nodiscard]] int64_t integer(std::string_view name) const { return std::get<int64_t>(at(name)); }
  /// For a parameter whose declared range fits an int.
  [[nodiscard]] int count(std::string_view name) const { return static_cast<int>(integer(name)); }
  [[nodiscard]] double real(std::string_view name) const { return std::get<double>(at(name)); }
  [[nodiscard]] const std::string& text(std::string_view name) const { return std::get<std::string>(at(name)); }

  [[nodiscard]] auto begin() const { return fields_.begin(); }
  [[nodiscard]] auto end() const { return fields_.end(); }
  [[nodiscard]] size_t size() const { return fields_.size(); }
  bool operator==(const Record&) const = default;

  void fields(auto& visit) { visit(fields_); }

 private:
  std::vector<Field> fields_;
};

}  // namespace graphveil
