// The functions that CNRT 5 dropped.
#include <cstdlib>

#include "core/arithmetic.hpp"
#include "sdk/cnrt/copies.hpp"
#include "sdk/cnrt/devices.hpp"
#include "sdk/cnrt/memory.hpp"
#include "sdk/cnrt/status.hpp"

using namespace ferry::cnrt;

namespace {

/// Handles are offset from ordinals, so that passing an ordinal as a handle fails.
constexpr cnrtDev_t first_handle = 0x100;

cnrtDev_t handle_of(int ordinal) {
  if (const char* const forced = std::getenv("CNRT_DEFAULT_DEVICE"))
    ordinal = static_cast<int>(std::strtol(forced, nullptr, 10));
  require_ordinal(ordinal);
  return first_handle + static_cast<cnrtDev_t>(ordinal);
}

}  // namespace

cnrtRet_t cnrtInit(unsigned flags) {
  count_init(1);
  const cnrtRet_t result =
      answer_as_4([&] { require(flags == 0, "the simulator has no fake device"); });
  if (result != cnrtSuccess) count_init(-1);
  return result;
}
void cnrtDestroy() { count_init(-1); }
cnrtRet_t cnrtGetVersion(unsigned* version) {
  return answer_as_4([&] { result_at(version) = 41004; });
}
cnrtRet_t cnrtGetLastErr() { return take_last_error(); }

cnrtRet_t cnrtGetDeviceHandle(cnrtDev_t* device, int ordinal) {
  return answer_as_4([&] { result_at(device) = handle_of(ordinal); });
}
cnrtRet_t cnrtSetCurrentDevice(cnrtDev_t device) {
  return answer_as_4([&] { choose_device(static_cast<int>(device - first_handle)); });
}
cnrtRet_t cnrtGetCurrentDevice(cnrtDev_t* device) {
  return answer_as_4([&] { result_at(device) = handle_of(current_device()); });
}
cnrtRet_t cnrtGetDeviceInfo(cnrtDeviceInfo_t* info, int ordinal) {
  return answer_as_4([&] {
    require(ordinal >= 0 && ordinal < device_count(), "there is no such device",
            Failure::no_such_device);
    result_at(info) = {{}, is_mlu220() ? CNRT_MLU220 : CNRT_MLU270, clusters * cores_per_cluster};
    device_name.copy(info->device_name, sizeof info->device_name);
  });
}

cnrtRet_t cnrtGetMemInfo(size_t* free_megabytes, size_t* total_megabytes,
                         cnrtChannelType_t channel) {
  return answer_as_4([&] {
    const std::size_t unit = ferry::mib * (channel < CNRT_CHANNEL_TYPE_0 ? 1 : 4);
    result_at(free_megabytes) = heap_of(current_device()).bytes_left() / unit;
    result_at(total_megabytes) = memory_bytes() / unit;
  });
}
cnrtRet_t cnrtGetMemorySize(void** base, void* pointer, size_t* bytes) {
  return answer_as_4([&] {
    const std::shared_ptr<Block> block = find_block(pointer);
    require(block && block->device != Block::pinned, "that is not device memory",
            Failure::not_allocated);
    result_at(base) = block->start;
    result_at(bytes) = block->bytes;
  });
}
cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t type) {
  return answer_as_4([&] {
    require(type == CNRT_MEMTYPE_DEFAULT || (type == CNRT_MEMTYPE_LOCKED && !is_strict()),
            "the type must be CNRT_MEMTYPE_DEFAULT");
    make_at(pointer, [&] { return allocate(Block::pinned, bytes); });
  });
}
cnrtRet_t cnrtMemsetD8(void* to, uint8_t byte, size_t bytes) {
  return answer_as_4([&] { run_now(plan_fill(to, byte, bytes)); });
}
cnrtRet_t cnrtMemsetD8Async(void* to, uint8_t byte, size_t bytes, cnrtQueue_t queue) {
  return answer_as_4([&] { submit(queue, plan_fill(to, byte, bytes)); });
}

cnrtRet_t cnrtCreateQueue(cnrtQueue_t* queue) {
  return answer_as_4([&] { make_at(queue, create_queue); });
}
cnrtRet_t cnrtDestroyQueue(cnrtQueue_t queue) {
  return answer_as_4([&] { destroy_queue(queue); });
}
cnrtRet_t cnrtQueryQueue(cnrtQueue_t queue) {
  return answer_as_4([&] { query_queue(queue); });
}
cnrtRet_t cnrtSyncQueue(cnrtQueue_t queue) {
  return answer_as_4([&] { finish_queue(queue); });
}
cnrtRet_t cnrtCreateNotifier(cnrtNotifier_t* notifier) {
  return answer_as_4([&] { make_at(notifier, create_notifier); });
}
cnrtRet_t cnrtDestroyNotifier(cnrtNotifier_t* notifier) {
  return answer_as_4([&] {
    destroy_notifier(result_at(notifier));
    *notifier = nullptr;
  });
}
