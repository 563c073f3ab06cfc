#pragma once

#include <cstddef>
#include <ferry/ops.hpp>
#include <string_view>

// The structs behind CUstream (which is cudaStream_t) and OpenCL's handles, so that no vendor
// header is needed here.
// NOLINTBEGIN(readability-identifier-naming)
struct CUstream_st;
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_mem;
// NOLINTEND(readability-identifier-naming)

namespace ferry::detail {

FERRY_API Region borrow(std::string_view backend, const Device& device, const void* handle,
                        std::size_t count, ElementType type, std::size_t alignment, bool writable);
FERRY_API void* native_memory(std::string_view backend, const Region& region);

FERRY_API void* mlu_queue(const Queue& queue);

template <DeviceRange Range>
DeviceElement<Range>* native_pointer(std::string_view backend, Range&& range) {
  const Region& whole = region(range);
  auto* const base = static_cast<std::byte*>(native_memory(backend, whole));
  return reinterpret_cast<DeviceElement<Range>*>(base + whole.byte_offset);
}

template <Element T>
View<T> borrow_as(std::string_view backend, const Device& device, const void* handle, Size count) {
  return Access::make<View<T>>(borrow(backend, device, handle, count, element_type_of<T>(),
                                      alignof(T), !std::is_const_v<T>));
}

}  // namespace ferry::detail

// Ferry works in each device's primary context, as the CUDA runtime does, and leaves the calling
// thread's current context as it was. What Ferry borrows must outlive the work queued on it.
namespace ferry::cuda {

/// A view of `count` elements at a device pointer that the caller owns.
template <Element T>
View<T> borrow(const Device& device, T* pointer, Size count) {
  return detail::borrow_as<T>("cuda", device, pointer, count);
}

/// A queue on the caller's stream. Null is the legacy default stream.
FERRY_API Queue borrow_stream(const Device& device, CUstream_st* stream);

/// The device address of the first element.
template <DeviceRange Range>
DeviceElement<Range>* pointer(Range&& range) {
  return detail::native_pointer("cuda", std::forward<Range>(range));
}

FERRY_API CUstream_st* stream(const Queue& queue);

}  // namespace ferry::cuda

// Ferry leaves the calling thread's current device as it was, so choose the device before a call of
// your own. What Ferry borrows must outlive the work queued on it.
namespace ferry::mlu {

/// A view of `count` elements at a device pointer that the caller owns.
template <Element T>
View<T> borrow(const Device& device, T* pointer, Size count) {
  return detail::borrow_as<T>("mlu", device, pointer, count);
}

/// A queue on the caller's cnrtQueue_t. Null is the device's default one.
FERRY_API Queue borrow_queue(const Device& device, void* queue);

/// The device address of the first element.
template <DeviceRange Range>
DeviceElement<Range>* pointer(Range&& range) {
  return detail::native_pointer("mlu", std::forward<Range>(range));
}

/// Returns the queue's CNRT handle. Call it as queue<cnrtQueue_t>(mine): the caller names the type
/// because its definition differs between versions of CNRT.
template <class Handle>
Handle queue(const Queue& queue) {
  return static_cast<Handle>(detail::mlu_queue(queue));
}

}  // namespace ferry::mlu

// Ferry retains each OpenCL object that it borrows, and does not retain those that it hands out.
namespace ferry::opencl {

/// A Device that works in the caller's context, and so can borrow its buffers and queues.
FERRY_API Device borrow_context(_cl_context* context, _cl_device_id* device);

/// A view of the first `count` elements of a buffer or sub-buffer in the device's context.
template <Element T>
View<T> borrow(const Device& device, _cl_mem* buffer, Size count) {
  return detail::borrow_as<T>("opencl", device, buffer, count);
}

/// Returns a Queue on the caller's command queue, which must be an in-order one. Timing its events
/// needs CL_QUEUE_PROFILING_ENABLE.
FERRY_API Queue borrow_queue(const Device& device, _cl_command_queue* queue);

struct Memory {
  _cl_mem* buffer;          ///< The whole allocation; null if that is empty.
  std::size_t byte_offset;  ///< Where the first element lies in `buffer`.
};

template <DeviceRange Range>
Memory memory(const Range& range) {
  const detail::Region& region = detail::region(range);
  return {static_cast<_cl_mem*>(detail::native_memory("opencl", region)), region.byte_offset};
}

FERRY_API _cl_context* context(const Device& device);
FERRY_API _cl_command_queue* command_queue(const Queue& queue);

}  // namespace ferry::opencl
