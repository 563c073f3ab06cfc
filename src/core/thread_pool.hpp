#pragma once

#include <cstddef>
#include <functional>

namespace ferry {

/// Returns FERRY_THREADS if it is set, and else the number of CPUs on which this process may run,
/// limited by its container's quota.
std::size_t thread_count();

/// Runs task(0) to task(count - 1) on the calling thread and the pool, and returns when all have
/// finished. Any thread may call this, also from within a task. Rethrows the first exception of a
/// task.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls task(begin, end) for pieces of [0, size), each `piece` long but for the last.
void parallel_pieces(std::size_t size, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace ferry
