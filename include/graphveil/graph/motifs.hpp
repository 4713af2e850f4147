#pragma once

#include "graphveil/graph/graph.hpp"

namespace graphveil {

/// A generated two-class set for demonstrations and tests, the same on every call: sparse random graphs with
/// noisy node labels, into which class 0 plants a ring of six nodes and class 1 a clique of five.
GraphSet motif_graphs(int count = 300);

}  // namespace graphveil
