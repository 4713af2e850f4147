#include "graphveil/parallel/session.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::parallel {
namespace {

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : static_cast<int>(to_number(text).value_or(0));
}

std::vector<std::function<void()>>& finishers() {
  static std::vector<std::function<void()>> actions;
  return actions;
}

/// On one host Open MPI needs no network, and probing for one costs a second and can print errors.
void prefer_shared_memory() {
  const int copies = launched_copies();
  if (copies == 1 || copies == number_in("OMPI_COMM_WORLD_LOCAL_SIZE")) {
    setenv("OMPI_MCA_btl", "self,sm", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
  }
}

}  // namespace

int launched_copies() {
  // The innermost launcher comes first: mpirun's own daemons may have been started by srun.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    // `srun --pty` starts one shell, whatever the number of tasks.
    if (std::string_view(variable).starts_with("SLURM") && number_in("SLURM_PTY_PORT") > 0) continue;
    if (const int copies = number_in(variable); copies > 0) return copies;
  }
  return 1;
}

Session::Session() {
  const int copies = launched_copies();
  prefer_shared_memory();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  const int size = size_of(MPI_COMM_WORLD);
  if (size == 1 && copies > 1) {
    MPI_Finalize();
    refuse(
        "the launcher started {} copies, but each is alone: it does not belong to this program's MPI ({}). "
        "Use that MPI's mpirun, as in `./run mpirun -n {} graphveil ...`",
        copies, mpi_version(), copies);
  }
  if (provided < MPI_THREAD_MULTIPLE) {
    MPI_Finalize();
    refuse("{} was built without MPI_THREAD_MULTIPLE, which graphveil needs", mpi_version());
  }
}

Session::~Session() {
  for (const auto& action : std::exchange(finishers(), {})) action();
  MPI_Finalize();
}

void at_finish(std::function<void()> action) { finishers().push_back(std::move(action)); }

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

int size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

void Backoff::pause() {
  constexpr int eager_calls = 50;
  constexpr int longest_microseconds = 1000;
  calls_ = std::min(calls_ + 1, eager_calls + longest_microseconds);
  if (calls_ > eager_calls) std::this_thread::sleep_for(std::chrono::microseconds(calls_ - eager_calls));
}

bool wait_for(MPI_Request& request, double patience) {
  const Stopwatch watch;
  for (Backoff backoff; watch.seconds() < patience; backoff.pause()) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return true;
  }
  return false;
}

}  // namespace graphveil::parallel
