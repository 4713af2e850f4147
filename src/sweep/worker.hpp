#pragma once

#include "graphveil/parallel/team.hpp"
#include "sweep/messages.hpp"

namespace graphveil::sweep {

/// Collective over the team. Runs a task in this process; whatever it throws is in the report.
Report execute(const Order& order, parallel::Team& team);

/// Carries out rank 0's orders until it ends the run.
void work();

}  // namespace graphveil::sweep
