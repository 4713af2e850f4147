#include "cli/output.hpp"

#include <cmath>
#include <iostream>

namespace graphveil::cli {

Json to_json(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json to_json(const Record& record) {
  Json object = Json::object();
  for (const auto& [name, value] : record) object[name] = to_json(value);
  return object;
}

void print(const Json& object) { std::cout << object.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n'; }

void print(const Record& record, const Arguments& arguments) {
  if (arguments.has("json")) {
    print(to_json(record));
    return;
  }
  std::vector<std::vector<std::string>> lines;
  for (const auto& [name, value] : record) {
    if (value == Value("")) continue;
    const double* number = std::get_if<double>(&value);
    if (number == nullptr || !std::isnan(*number))
      lines.push_back({name, number == nullptr ? to_text(value) : formatted("{:.4g}", *number)});
  }
  std::cout << aligned(lines);
}

}  // namespace graphveil::cli
