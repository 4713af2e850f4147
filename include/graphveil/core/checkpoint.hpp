#pragma once

#include <functional>
#include <string>

namespace graphveil {

/// Where a long computation keeps its state, so that a later run carries on from it. The default keeps nothing.
struct Checkpoint {
  std::string restored;  ///< What an earlier run saved last, or nothing.
  std::function<void(const std::string&)> save = nullptr;
  double interval_seconds = 10;
};

}  // namespace graphveil
