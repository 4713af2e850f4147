#pragma once

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/random.hpp"

namespace graphveil::cloak {

/// One way to write each graph's class into it. It gives the edits for some graphs of a request, by their indices.
using Signature = std::function<std::vector<Edits>(std::span<const int> graphs)>;

/// Draws ever new signatures for one request, which must outlive them. The first are the likeliest to work.
using SignatureSource = std::function<Signature(int trial, Random& random)>;

/// Each class owns some degrees, and flips move its graphs' nodes there.
SignatureSource degree_signatures(const Request& request);

/// Classes are written in labels. Null if the graphs have no two to choose from.
SignatureSource label_signatures(const Request& request);

}  // namespace graphveil::cloak
