#pragma once

#include <ferry_sim/api.h>

#include "check/order.hpp"
#include "executor/executor.hpp"
#include "sdk/simulator/streams.hpp"

// CUDA's streams and the rules that order them. What fails throws a Refusal.
namespace ferry::cudart {

/// The point after a command: where it runs here, and what a checker knows of its order.
struct Point {
  sdk::Mark mark{};
  check::OperationPtr operation{};
};

/// Gets the command's operation, which is null with no checker and within a kernel.
using Work = std::function<void(const check::OperationPtr&)>;

/// Set while the caller is in a function of per_thread.cpp.
extern thread_local bool null_stream_is_per_thread;

bool is_legacy(cudaStream_t stream);
void require_stream(cudaStream_t stream);
/// Whether new work in the stream would have nothing to wait for.
bool is_idle(cudaStream_t handle);

/// `work`, which may be empty, runs in the stream's order and after `after`. `function` is for
/// findings. Under a checker it has run on return, unless it waits for the host.
Point enqueue(cudaStream_t handle, std::string_view function, Work work, const Point& after = {},
              const Work& on_submit = {});

/// These wait, and refuse if a kernel has faulted.
void finish(const Point& point);
void finish_device();

// For a reset of the device.
void destroy_streams();
void destroy_events();

}  // namespace ferry::cudart
