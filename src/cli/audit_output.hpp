#pragma once

#include "cli/output.hpp"
#include "graphveil/sites/site.hpp"

namespace graphveil::cli {

Json json_of(const sites::Report& report);

/// The most exposed features first.
std::string text_of(const sites::Report& report);

}  // namespace graphveil::cli
