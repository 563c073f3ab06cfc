#pragma once

#include <cnrt.h>

#include <functional>

// Queued work is put off until the program waits for it, or has queried it a few times. A null
// queue means the device's default queue.
namespace ferry::cnrt {

/// Work may throw a Refusal, which the next wait on its device then reports.
using Work = std::function<void()>;

cnrtQueue_t create_queue();
void destroy_queue(cnrtQueue_t handle);
void submit(cnrtQueue_t handle, Work work);
void query_queue(cnrtQueue_t handle);
void finish_queue(cnrtQueue_t handle);
void finish_device(int ordinal);
/// Runs all the device's work as finish_device() does, but leaves any failure for the next wait.
void run_queues(int ordinal);

cnrtNotifier_t create_notifier();
void destroy_notifier(cnrtNotifier_t handle);
void place_notifier(cnrtNotifier_t handle, cnrtQueue_t queue);
void hold_back(cnrtQueue_t queue, cnrtNotifier_t until);
void query_notifier(cnrtNotifier_t handle);
void finish_notifier(cnrtNotifier_t handle);
double seconds_between(cnrtNotifier_t start, cnrtNotifier_t end);

}  // namespace ferry::cnrt
