// The functions that every generation of CNRT has.
#include <tuple>

#include "sdk/cnrt/copies.hpp"
#include "sdk/cnrt/devices.hpp"
#include "sdk/cnrt/memory.hpp"
#include "sdk/cnrt/status.hpp"

using namespace ferry::cnrt;

cnrtRet_t cnrtGetLibVersion(int* major, int* minor, int* patch) {
  if (!major || !minor || !patch) return cnrtErrorArgsInvalid;
  std::tie(*major, *minor, *patch) = speaks_as_4() ? std::tuple(4, 10, 4) : std::tuple(6, 14, 1);
  return cnrtSuccess;
}

cnrtRet_t cnrtGetDeviceCount(unsigned* count) {
  return answer([&] { result_at(count) = ferry_simulated_mlus(); });
}
cnrtRet_t cnrtSyncDevice() {
  return answer([] { finish_device(current_device()); });
}

cnrtRet_t cnrtMalloc(void** pointer, size_t bytes) {
  return answer([&] { make_at(pointer, [&] { return allocate(current_device(), bytes); }); });
}
cnrtRet_t cnrtFree(void* pointer) {
  return answer([&] { release(pointer, false); });
}
cnrtRet_t cnrtFreeHost(void* pointer) {
  return answer([&] { release(pointer, true); });
}

cnrtRet_t cnrtMemcpy(void* to, void* from, size_t bytes, cnrtMemTransDir_t direction) {
  return answer([&] { run_now(plan({to, from, direction, bytes})); });
}
cnrtRet_t cnrtMemcpyAsync(void* to, void* from, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction) {
  return answer([&] { queue_copy(queue, {to, from, direction, bytes}); });
}
cnrtRet_t cnrtMemset(void* to, int byte, size_t bytes) {
  return answer([&] { run_now(plan_fill(to, byte, bytes)); });
}

cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue) {
  return answer([&] { place_notifier(notifier, queue); });
}
cnrtRet_t cnrtQueryNotifier(cnrtNotifier_t notifier) {
  return answer([&] { query_notifier(notifier); });
}
cnrtRet_t cnrtWaitNotifier(cnrtNotifier_t notifier) {
  return answer([&] { finish_notifier(notifier); });
}
cnrtRet_t cnrtQueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned flags) {
  return answer([&] {
    require(flags == 0, "the flags must be 0");
    hold_back(queue, notifier);
  });
}
cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float* microseconds) {
  return answer(
      [&] { result_at(microseconds) = static_cast<float>(seconds_between(start, end) * 1e6); });
}
