#pragma once

#include "graphveil/core/checkpoint.hpp"
#include "graphveil/core/feature_table.hpp"
#include "graphveil/core/parameter.hpp"
#include "graphveil/parallel/team.hpp"

/// Plays every role of PPDA on one table, and compares the server's result with one from the pooled rows.
namespace graphveil::ppda {

Parameters evaluation_parameters();

/// The names and types of what `evaluate` returns.
Record evaluation_metrics();

struct Shape {
  int64_t clients = 0, anchors = 0, dimension = 0, clusters = 0;
};

/// Settles the numbers that `settings` leave open for a table of this size, and refuses those that do not fit it.
Shape shape_for(int64_t rows, int64_t columns, int classes, const Record& settings);

/// Collective; every rank passes the same table and gets the same result.
Record evaluate(parallel::Team& team, const FeatureTable& table, const Record& settings,
                const Checkpoint& checkpoint = {});

std::string petsc_version();
std::string slepc_version();

}  // namespace graphveil::ppda
