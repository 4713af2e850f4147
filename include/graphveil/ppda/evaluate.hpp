#pragma once

#include <functional>
#include <string>

#include "graphveil/cluster/cluster.hpp"
#include "graphveil/ppda/exchange.hpp"

/// Plays every role of PPDA on one table, and compares the server's result with one from the pooled rows.
namespace graphveil::ppda {

Parameters evaluation_parameters();

/// The names and types of what `evaluate` returns.
Record evaluation_metrics();

/// What the server has at the end.
struct Learned {
  const std::vector<int>& rows;  ///< Each client's row of the table.
  const numeric::Points& points;
  const cluster::Clustering& clustering;
};

/// Collective; every rank passes the same table and gets the same result. Every rank calls `keep`, if there is one.
Record evaluate(parallel::Team& team, const FeatureTable& table, const Record& settings,
                const Checkpoint& checkpoint = {}, const std::function<void(const Learned&)>& keep = nullptr);

std::string petsc_version();
std::string slepc_version();

}  // namespace graphveil::ppda
