#pragma once

#include <nlohmann/json.hpp>

#include "cli/command.hpp"

namespace graphveil::cli {

using Json = nlohmann::ordered_json;

Json to_json(const Value& value);
Json to_json(const Record& record);

/// One line. NaN becomes null.
void print(const Json& object);

/// As JSON if the arguments ask for it, or else a line for each value that is present.
void print(const Record& record, const Arguments& arguments);

}  // namespace graphveil::cli
