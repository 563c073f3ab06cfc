#pragma once

#include <ferry_sim/api.h>

#include "sim/executor.hpp"
#include "sim/streams.hpp"

// CUDA's streams and the rules that order them. What fails throws a Refusal.
namespace ferry::cudart {

void require_stream(cudaStream_t stream);
/// Whether new work in the stream would have nothing to wait for.
bool is_idle(cudaStream_t handle);

/// `work`, which may be empty, runs in the stream's order and after `after`.
sim::Mark enqueue(cudaStream_t handle, std::function<void()> work, sim::Mark after = {});

/// These wait, and refuse if a kernel has faulted.
void finish(const sim::Mark& mark);
void finish_device();

}  // namespace ferry::cudart
