#pragma once

#include <cstddef>
#include <functional>

namespace ferry {

/// FERRY_THREADS, else the CPUs on which this process may run, up to its container's quota.
std::size_t thread_count();

/// Calls task(0) to task(count - 1) on the caller and the pool, and returns when all have. Any
/// thread may call this, also from within a task. Rethrows the first exception of a task.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls task(begin, end) for pieces of [0, size), each `piece` long but for the last.
void parallel_pieces(std::size_t size, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace ferry
