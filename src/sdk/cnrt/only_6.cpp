// The functions that came with CNRT 5 and 6.
#include "core/arithmetic.hpp"
#include "sdk/cnrt/copies.hpp"
#include "sdk/cnrt/devices.hpp"
#include "sdk/cnrt/memory.hpp"
#include "sdk/cnrt/status.hpp"

using namespace ferry::cnrt;

namespace {

int value_of(cnrtDeviceAttr_t attribute) {
  switch (attribute) {
    case cnrtAttrClusterCount: return clusters;
    case cnrtAttrMcorePerCluster: return cores_per_cluster;
    case cnrtAttrMaxL2CacheSize: return 2 * ferry::mib;
    case cnrtAttrNramSizePerMcore: return 768 * ferry::kib;
    case cnrtAttrTotalMemSize: return static_cast<int>(memory_bytes() / ferry::mib);
  }
  throw Refusal{Failure::no_attribute, "the simulator does not have that attribute"};
}

Copy with_rows(const Copy& copy) {
  require(copy.width != 0 && copy.height != 0, "the width or the height is 0");
  return copy;
}

}  // namespace

cnrtRet_t cnrtGetLastError() { return take_last_error(); }
cnrtRet_t cnrtSetDevice(int ordinal) {
  return answer([&] { choose_device(ordinal); });
}
cnrtRet_t cnrtGetDevice(int* ordinal) {
  return answer([&] { result_at(ordinal) = current_device(); });
}
cnrtRet_t cnrtGetDeviceProperties(cnrtDeviceProp_t* properties, int ordinal) {
  return answer([&] {
    require_ordinal(ordinal);
    result_at(properties) = {};
    device_name.copy(properties->name, sizeof properties->name);
  });
}
cnrtRet_t cnrtGetDeviceProperties_V3(cnrtDeviceProp_t* properties, int ordinal) {
  return cnrtGetDeviceProperties(properties, ordinal);
}
cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int ordinal) {
  return answer([&] {
    require_ordinal(ordinal);
    result_at(value) = value_of(attribute);
  });
}

cnrtRet_t cnrtMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return answer([&] {
    result_at(free_bytes) = heap_of(current_device()).bytes_left();
    result_at(total_bytes) = memory_bytes();
  });
}
cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer) {
  return answer([&] {
    cnrtPointerAttributes_t& out = result_at(attributes) = {};
    const std::shared_ptr<Block> block = find_block(pointer);
    if (!block) return;
    out.size = block->bytes;
    if (block->device == Block::pinned) {
      out.type = cnrtMemTypeHost;
      out.hostPointer = const_cast<void*>(pointer);
    } else {
      out.type = cnrtMemTypeDevice;
      out.device = block->device;
      out.devicePointer = const_cast<void*>(pointer);
      out.deviceBasePointer = block->start;
    }
  });
}
cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes) {
  return answer([&] { make_at(pointer, [&] { return allocate(Block::pinned, bytes); }); });
}
cnrtRet_t cnrtMemsetAsync(void* to, int byte, size_t bytes, cnrtQueue_t queue) {
  return answer([&] { submit(queue, plan_fill(to, byte, bytes)); });
}
cnrtRet_t cnrtMemcpyAsync_V2(void* to, void* from, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return answer([&] { queue_copy(queue, {to, from, direction, bytes}); });
}
cnrtRet_t cnrtMemcpyAsync_V3(void* to, void* from, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return answer([&] { queue_copy(queue, {to, from, direction, bytes}); });
}
cnrtRet_t cnrtMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, cnrtMemTransDir_t direction) {
  return answer([&] {
    run_now(plan(with_rows({to, from, direction, width, height, to_pitch, from_pitch})));
  });
}
cnrtRet_t cnrtMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, cnrtMemTransDir_t direction,
                            cnrtQueue_t queue) {
  return answer([&] {
    submit(queue, plan(with_rows({to, from, direction, width, height, to_pitch, from_pitch})));
  });
}

cnrtRet_t cnrtQueueCreate(cnrtQueue_t* queue) {
  return answer([&] { make_at(queue, create_queue); });
}
cnrtRet_t cnrtQueueDestroy(cnrtQueue_t queue) {
  return answer([&] { destroy_queue(queue); });
}
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue) {
  return answer([&] { query_queue(queue); });
}
cnrtRet_t cnrtQueueSync(cnrtQueue_t queue) {
  return answer([&] { finish_queue(queue); });
}
cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t* notifier) {
  return answer([&] { make_at(notifier, create_notifier); });
}
cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier) {
  return answer([&] { destroy_notifier(notifier); });
}
cnrtRet_t cnrtNotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float* milliseconds) {
  return answer(
      [&] { result_at(milliseconds) = static_cast<float>(seconds_between(start, end) * 1e3); });
}
