#include "graphveil/numeric/petsc.hpp"

#include <stdexcept>

#include "graphveil/core/text.hpp"
#include "graphveil/parallel/session.hpp"

namespace graphveil::numeric {

void start_petsc() {
  if (SlepcInitializeCalled) return;
  // A world of one, because the ranks of a sweep get here at different times, or never.
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  // A forgotten petscrc file must not change results, and the signal handlers are ours.
  petsc(PetscOptionsSetValue(nullptr, "-skip_petscrc", "true"));
  petsc(PetscOptionsSetValue(nullptr, "-no_signal_handler", "true"));
  petsc(SlepcInitializeNoArguments());
  petsc(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  parallel::at_finish([] { static_cast<void>(SlepcFinalize()); });
}

void petsc(PetscErrorCode code) {
  if (code == PETSC_SUCCESS) return;
  const char* general = nullptr;
  const char* specific = nullptr;
  static_cast<void>(PetscErrorMessage(code, &general, &specific));
  throw std::runtime_error(
      formatted("PETSc: {}: {}", general == nullptr ? "error" : general, specific == nullptr ? "" : specific));
}

}  // namespace graphveil::numeric
