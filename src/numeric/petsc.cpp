#include "graphveil/numeric/petsc.hpp"

#include <array>
#include <stdexcept>

#include "graphveil/core/text.hpp"
#include "graphveil/parallel/session.hpp"

namespace graphveil::numeric {

void start_petsc() {
  if (SlepcInitializeCalled) return;
  // A world of one, because the ranks of a sweep get here at different times, or never.
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  // A forgotten petscrc file must not change results, and the signal handlers are ours.
  static std::array<std::string, 3> words = {"graphveil", "-skip_petscrc", "-no_signal_handler"};
  static std::array<char*, 4> pointers = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  int count = words.size();
  char** arguments = pointers.data();
  petsc(SlepcInitialize(&count, &arguments, nullptr, nullptr));
  petsc(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  parallel::at_finish([] { static_cast<void>(SlepcFinalize()); });
}

void set_petsc_options(const std::string& options) {
  static std::string present;
  if (options == present) return;
  start_petsc();
  petsc(PetscOptionsClear(nullptr));
  present = options;
  petsc(PetscOptionsInsertString(nullptr, options.c_str()));
}

void petsc(PetscErrorCode code) {
  if (code == PETSC_SUCCESS) return;
  const char* general = nullptr;
  const char* specific = nullptr;
  static_cast<void>(PetscErrorMessage(code, &general, &specific));
  throw std::runtime_error(
      formatted("PETSc: {}: {}", general == nullptr ? "error" : general, specific == nullptr ? "" : specific));
}

OwnedVec as_vector(MPI_Comm communicator, RowMajor& own) {
  OwnedVec vector;
  petsc(VecCreateMPIWithArray(communicator, static_cast<PetscInt>(own.cols()), static_cast<PetscInt>(own.size()),
                              PETSC_DETERMINE, own.data(), vector.out()));
  return vector;
}

}  // namespace graphveil::numeric
