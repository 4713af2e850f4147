#pragma once

#include "graphveil/core/parameter.hpp"

namespace graphveil::gnn {

/// The name of the ATen back end on a GPU.
constexpr const char* cuda_backend = "aten-cuda";

const Parameter& device_parameter();

/// Makes `backend` and `device` agree. Refuses CUDA if LibTorch was built without it, but does not look for a GPU: a
/// login node that plans a job has none.
void settle_device(Record& settings);

/// At the start. A child that runs a rank's tasks does not get the launcher's variables, but has to use its GPU.
void remember_local_rank();

/// The ranks of a node take its GPUs in turn.
int gpu_of_this_rank(int gpus);

}  // namespace graphveil::gnn
