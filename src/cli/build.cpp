#include "cli/build.hpp"

#include "graphveil/gnn/backend.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/ppda/evaluate.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/results.hpp"
#include "version.hpp"

namespace graphveil::cli {

std::string build_fingerprint() {
  constexpr size_t digits = 12;
  return store::digest_of(store::read_file("/proc/self/exe")).hex().substr(0, digits);
}

Record build_description() {
  return {{"graphveil_version", version},           {"commit", commit},
          {"build", build_fingerprint()},           {"libtorch_version", gnn::torch_version()},
          {"petsc_version", ppda::petsc_version()}, {"slepc_version", ppda::slepc_version()},
          {"hdf5_version", store::hdf5_version()},  {"mpi_version", parallel::mpi_version()}};
}

}  // namespace graphveil::cli
