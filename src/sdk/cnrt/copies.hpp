#pragma once

#include "sdk/cnrt/queues.hpp"

// plan() and plan_fill() check their arguments at once, and return the work for the caller to run
// or to queue.
namespace ferry::cnrt {

struct Copy {
  void* to;
  const void* from;
  cnrtMemTransDir_t direction;
  std::size_t width;
  std::size_t height = 1;
  std::size_t to_pitch = width;
  std::size_t from_pitch = width;
};

Work plan(const Copy& copy);
Work plan_fill(void* to, int byte, std::size_t bytes);

void queue_copy(cnrtQueue_t queue, const Copy& copy);
/// Waits for the default queue, but for no other, and then runs the work.
void run_now(const Work& work);

}  // namespace ferry::cnrt
