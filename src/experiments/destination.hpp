#pragma once

#include <functional>

#include "graphveil/experiments/owner.hpp"

namespace graphveil::experiments {

/// Where a cloaked set goes. It is built beside that place, and moved there when it is whole.
class Output {
 public:
  /// Refuses a place that holds the input, or anything but an earlier output. `input` is empty for a generated set.
  Output(const Destination& destination, const fs::path& input);

  /// `make` gets the path to write.
  void write(const std::function<void(const fs::path&)>& make) const;

 private:
  fs::path target_;
};

}  // namespace graphveil::experiments
