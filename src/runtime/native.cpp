#include <ferry/native.hpp>

#include "backends/opencl/opencl.hpp"
#include "core/text.hpp"
#include "runtime/allocation.hpp"
#include "runtime/queue.hpp"

namespace ferry {
namespace {

using detail::DeviceState;
using detail::state_of;

/// Runs `call` once the device is known to be of the backend whose handles the caller means.
template <class Call>
auto on_backend(std::string_view backend, const DeviceState& device, Call call) {
  return device.attempt([&] {
    if (device.info().backend != backend) {
      refuse(fmt::format("ferry::{0} works on {0} devices, and this is not one", backend));
    }
    return call();
  });
}

Queue borrow_native_queue(std::string_view backend, const Device& device, void* handle) {
  const auto& state = state_of(device);
  return on_backend(backend, *state, [&] {
    return detail::make_queue(state, state->add_queue(state->backend().borrow_queue(handle)));
  });
}

void* native_queue(std::string_view backend, const Queue& queue) {
  const detail::QueueState& state = *state_of(queue, "Queue");
  return on_backend(backend, *state.device, [&] { return state.queue.native(); });
}

}  // namespace

detail::Region detail::borrow(std::string_view backend, const Device& device, const void* handle,
                              std::size_t count, ElementType type, std::size_t alignment,
                              bool writable) {
  const auto& state = state_of(device);
  return on_backend(backend, *state, [&] {
    if (count == 0) return allocate(device, 0, type);
    if (!handle) refuse(fmt::format("cannot borrow {} at null", counted(count, "element")));
    backend::Borrowed borrowed = state->backend().borrow_memory(const_cast<void*>(handle));
    if (count > borrowed.bytes / type.size) {
      refuse(fmt::format("cannot borrow {}: the allocation ends after {}",
                         counted(count, "element"), borrowed.bytes / type.size));
    }
    if (writable && !borrowed.writable) {
      refuse("the memory is read-only", "Borrow it with a const element type.");
    }
    const auto allocation = std::make_shared<Allocation>(state, std::move(borrowed.allocation),
                                                         borrowed.offset + borrowed.bytes);
    allocation->is_known_outside = true;
    Region region{allocation, borrowed.offset, count, type};
    require_aligned(region, alignment, "the borrowed memory");
    return region;
  });
}

void* detail::native_memory(std::string_view backend, const Region& region) {
  return on_backend(backend, owner_of(region), [&] {
    // Work that Ferry does not see could overtake an upload that has returned early.
    if (!region.allocation->is_known_outside.exchange(true))
      owner_of(region).small_uploads().wait();
    return region.allocation->memory ? region.allocation->memory->native() : nullptr;
  });
}

Queue cuda::borrow_stream(const Device& device, CUstream_st* stream) {
  return borrow_native_queue("cuda", device, stream);
}

CUstream_st* cuda::stream(const Queue& queue) {
  return static_cast<CUstream_st*>(native_queue("cuda", queue));
}

Queue mlu::borrow_queue(const Device& device, void* queue) {
  return borrow_native_queue("mlu", device, queue);
}

void* detail::mlu_queue(const Queue& queue) { return native_queue("mlu", queue); }

Device opencl::borrow_context(_cl_context* context, _cl_device_id* device) {
  const std::string key =
      fmt::format("{} {}", static_cast<void*>(context), static_cast<void*>(device));
  return detail::shared_device(key,
                               [&] { return backend::opencl::borrow_context(context, device); });
}

Queue opencl::borrow_queue(const Device& device, _cl_command_queue* queue) {
  return borrow_native_queue("opencl", device, queue);
}

_cl_context* opencl::context(const Device& device) {
  const DeviceState& state = *state_of(device);
  return static_cast<_cl_context*>(
      on_backend("opencl", state, [&] { return state.backend().native(); }));
}

_cl_command_queue* opencl::command_queue(const Queue& queue) {
  return static_cast<_cl_command_queue*>(native_queue("opencl", queue));
}

}  // namespace ferry
