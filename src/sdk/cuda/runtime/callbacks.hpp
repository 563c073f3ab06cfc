#pragma once

#include <atomic>

#include "sdk/cuda/runtime/graph.hpp"

// The host's functions that run in a stream.
namespace ferry::cudart {

/// The number of callbacks that are running. One may be waiting for the thread that queued it, so
/// that thread must not wait for it indefinitely.
extern std::atomic<int> running_callbacks;

NodeContent host_node(const cudaHostNodeParams& host);

}  // namespace ferry::cudart
