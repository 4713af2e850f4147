#pragma once

#include <slepceps.h>

#include <string>
#include <utility>

#include "graphveil/numeric/dense.hpp"

namespace graphveil::numeric {

/// Starts PETSc and SLEPc on this rank, the first time. Not collective.
void start_petsc();

/// Replaces PETSc's options, such as "-eps_monitor", on this rank. Starts PETSc only if they change.
void set_petsc_options(const std::string& options);

/// Turns an error code into an exception.
void petsc(PetscErrorCode code);

/// Owns a PETSc or SLEPc object, and converts to its handle.
template <class Handle, PetscErrorCode (*destroy)(Handle*)>
class Owner {
 public:
  Owner() = default;
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owner& operator=(Owner&&) = delete;
  ~Owner() { static_cast<void>(destroy(&handle_)); }

  /// For the call that creates the object.
  Handle* out() { return &handle_; }
  operator Handle() const { return handle_; }

 private:
  Handle handle_ = nullptr;
};

using OwnedMat = Owner<Mat, MatDestroy>;
using OwnedVec = Owner<Vec, VecDestroy>;
using OwnedKsp = Owner<KSP, KSPDestroy>;
using OwnedEps = Owner<EPS, EPSDestroy>;

/// A vector whose entries on this rank are the memory of `own`, as a MAIJ matrix takes a block of columns.
OwnedVec as_vector(MPI_Comm communicator, RowMajor& own);

}  // namespace graphveil::numeric
