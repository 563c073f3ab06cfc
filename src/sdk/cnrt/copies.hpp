#pragma once

#include "sdk/cnrt/queues.hpp"

// Each checks its arguments now, and gives the work to do now or to queue.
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
/// After the work of the default queue, and of no other.
void run_now(const Work& work);

}  // namespace ferry::cnrt
