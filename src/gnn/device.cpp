#include "graphveil/gnn/device.hpp"

#include <ATen/detail/CUDAHooksInterface.h>

#include <cstdlib>

#include "graphveil/core/error.hpp"

namespace graphveil::gnn {

constexpr const char* local_rank_variable = "GRAPHVEIL_LOCAL_RANK";

const Parameter& device_parameter() {
  static const Parameter parameter =
      choice("device", "cpu", {"cpu", "cuda"},
             "where victims train and cloaks are crafted; cuda needs a LibTorch built for it");
  return parameter;
}

void settle_device(Record& settings) {
  if (settings.text("device") == "cpu" && settings.text("backend") != cuda_backend) return;
  require(at::detail::getCUDAHooks().isBuilt(),
          "this graphveil was built for the CPU only; the device cuda needs a build against a LibTorch with CUDA");
  settings.set_all({{"device", "cuda"}, {"backend", cuda_backend}});
}

void remember_local_rank() {
  // The innermost launcher comes first.
  for (const char* variable :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    if (const char* rank = std::getenv(variable)) {
      setenv(local_rank_variable, rank, 1);
      return;
    }
  }
}

int gpu_of_this_rank(int gpus) {
  if (gpus < 1) throw Unavailable("the device is cuda, but this process sees no GPU");
  const char* rank = std::getenv(local_rank_variable);
  return rank == nullptr ? 0 : static_cast<int>(to_number(rank).value_or(0)) % gpus;
}

}  // namespace graphveil::gnn
