#include "core/arithmetic.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/graph_memory.hpp"
#include "sdk/cuda/runtime/status.hpp"
#include "sdk/cuda/runtime/streams.hpp"

using namespace ferry::cudart;
using enum AllocationInfo::Kind;

namespace {

cudaError_t allocate(void** pointer, size_t bytes, AllocationInfo::Kind kind,
                     bool flags_are_valid = true) {
  return call([&] {
    if (checker() && !ferry::executor::in_kernel()) checker()->vet_result(pointer);
    out(pointer) = nullptr;
    require(flags_are_valid);
    forbid_unless_relaxed();
    *pointer = allocations().allocate(bytes, kind);
  });
}

cudaError_t free_when_idle(void* pointer, std::initializer_list<AllocationInfo::Kind> kinds,
                           cudaError_t code = cudaErrorInvalidValue,
                           const char* function = __builtin_FUNCTION()) {
  return call([&] {
    forbid_unless_relaxed();
    if (!pointer) return;
    if (!ferry::executor::in_kernel() &&
        !(checker() && checker()->operations().frees_at_once(pointer, function)))
      finish_device();
    allocations().release(take_allocation(pointer, kinds, code, function));
  });
}

void require_managed(const void* pointer, size_t bytes) {
  const std::optional<AllocationInfo> allocation = allocations().find(pointer);
  require(allocation && allocation->is_managed() && bytes <= allocation->bytes_from(pointer));
}

void require_processor(int device) {
  require(device == 0 || device == cudaCpuDeviceId, cudaErrorInvalidDevice);
}

cudaMemoryType type_of(const std::optional<AllocationInfo>& allocation) {
  switch (allocation ? allocation->kind : from_kernel) {
    case device:
    case variable: return cudaMemoryTypeDevice;
    case managed:
    case managed_variable: return cudaMemoryTypeManaged;
    case pinned:
    case registered: return cudaMemoryTypeHost;
    default: return cudaMemoryTypeUnregistered;
  }
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, device); }

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (!pitch) return note(cudaErrorInvalidValue);
  size_t bytes = 0;
  *pitch = ferry::round_up(width, 512);
  const cudaError_t error = cudaMalloc(
      pointer, *pitch < width || __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes);
  if (checker() && error == cudaSuccess) checker()->note_pitch(*pointer, width, *pitch);
  return error;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  if (!pointer) return note(cudaErrorInvalidValue);
  size_t rows = 0;
  *pointer = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(
      &pointer->ptr, &pointer->pitch, extent.width,
      __builtin_mul_overflow(extent.height, extent.depth, &rows) ? SIZE_MAX : rows);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, managed,
                  flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, pinned);
}
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, pinned, flags < 8);
}

cudaError_t cudaFree(void* pointer) {
  if (!GraphMemory::at(pointer)) return free_when_idle(pointer, {device, managed});
  return call([&] {
    forbid_unless_relaxed();
    finish_device();
    free_graph_memory(pointer, nullptr, "cudaFree");
    finish_device();
  });
}

cudaError_t cudaFreeHost(void* pointer) { return free_when_idle(pointer, {pinned}); }

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    require(pointer && bytes != 0 && flags < 16);
    allocations().add({static_cast<std::byte*>(pointer), bytes, registered});
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return pointer ? free_when_idle(pointer, {registered}, cudaErrorHostMemoryNotRegistered)
                 : note(cudaErrorInvalidValue);
}

cudaError_t cudaHostGetDevicePointer(void** pointer, void* host, unsigned flags) {
  return call([&] {
    require(flags == 0 && type_of(allocations().find(host)) == cudaMemoryTypeHost);
    out(pointer) = host;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&] {
    const cudaMemoryType type = type_of(allocations().find(pointer));
    const bool is_known = type != cudaMemoryTypeUnregistered;
    void* const same = const_cast<void*>(pointer);
    out(attributes) = {type, is_known ? 0 : cudaInvalidDeviceId, is_known ? same : nullptr,
                       type == cudaMemoryTypeDevice ? nullptr : same};
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return call([&] {
    if (available) *available = allocations().available();
    if (total) *total = allocations().capacity();
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return call([&] {
    require_managed(pointer, bytes);
    require_processor(device);
    require_stream(stream);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return call([&] {
    require_managed(pointer, bytes);
    if (advice > cudaMemAdviseUnsetReadMostly) require_processor(device);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return call([&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && (stream || !is_legacy(stream))));
    require_stream(stream);
    require_managed(pointer, bytes);
    // CUDA attaches only whole allocations.
    const AllocationInfo allocation = allocations().find(pointer).value_or(AllocationInfo{});
    require(allocation.start == pointer && (bytes == 0 || bytes == allocation.bytes));
  });
}
