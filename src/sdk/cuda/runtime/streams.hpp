#pragma once

#include <ferry_sim/api.h>

#include "check/order.hpp"
#include "executor/executor.hpp"
#include "sdk/simulator/streams.hpp"

// CUDA's streams and the rules that order them. These functions fail by throwing a Refusal.
namespace ferry::cudart {

/// The position just after a command, both in the simulator's stream and in the checker's order.
struct Point {
  sdk::Mark mark{};
  check::OperationPtr operation{};
};

/// A command's work. It is passed the checker's operation, which is null if there is no checker or
/// a kernel issued the command.
using Work = std::function<void(const check::OperationPtr&)>;

/// What a stream does in one step.
struct Command {
  std::string function{};  ///< The name that findings give it.
  Work work{};
  Work on_submit{};  ///< Called only in a checked build, by the submitting thread.
};

struct StreamIdentity {
  check::StreamId id;
  bool is_blocking;
};

/// Set while the caller is in a function of per_thread.cpp.
extern thread_local bool null_stream_is_per_thread;

bool is_legacy(cudaStream_t stream);
void require_stream(cudaStream_t stream);
StreamIdentity identity_of(cudaStream_t handle);
/// Whether new work in the stream would have nothing to wait for.
bool is_idle(cudaStream_t handle);

/// Queues a command, which runs in the stream's order and after `after`. In a checked build it has
/// run by the time this returns, unless it waits for the host. The stream must not be in a capture.
Point enqueue(cudaStream_t handle, Command command, const Point& after = {});
/// Like enqueue(), for a command whose operation the caller has already submitted to the checker.
Point enqueue_as(const check::OperationPtr& operation, cudaStream_t handle, Command command,
                 const sdk::Mark& after = {});

/// These wait, and refuse if a kernel has faulted.
void finish(const Point& point);
void finish_device();

// cudaDeviceReset calls this.
void destroy_streams();

}  // namespace ferry::cudart
