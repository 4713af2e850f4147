#pragma once

#include <mpi.h>

#include <functional>
#include <string>

namespace graphveil::parallel {

/// MPI, from start to finish. Refuses to go on if a launcher started several copies that MPI does not know of.
class Session {
 public:
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
};

/// Runs `action` just before MPI finishes.
void at_finish(std::function<void()> action);

/// How many copies of this program its launcher started, by the launcher's environment variables.
int launched_copies();

int rank_in(MPI_Comm communicator);
int size_of(MPI_Comm communicator);
std::string mpi_version();

/// Sleeps a little longer on each call, from nothing up to a millisecond. MPI's own waits spin, and would take a
/// core from a rank that has work.
class Backoff {
 public:
  void pause();
  void reset() { calls_ = 0; }

 private:
  int calls_ = 0;
};

/// Waits for a request without spinning. False if `patience` seconds pass first.
bool wait_for(MPI_Request& request, double patience = 1e30);

}  // namespace graphveil::parallel
