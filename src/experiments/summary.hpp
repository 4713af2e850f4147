#pragma once

#include <string>
#include <vector>

#include "graphveil/core/parameter.hpp"
#include "graphveil/store/table.hpp"

namespace graphveil::experiments {

/// Means over seeds, as aligned text: a line for each setting of the parameters that vary, and a column for each of
/// `metrics`. With `across`, the values of that parameter get columns of their own instead of lines.
std::string summarise(const store::Table& table, const Parameters& parameters, const std::vector<std::string>& metrics,
                      const std::string& across = "");

}  // namespace graphveil::experiments
