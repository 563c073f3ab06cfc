#pragma once

#include "runtime/device_state.hpp"
#include "runtime/staged_copy.hpp"

// Copies between the host and a device, each by the fastest way, and done when they return.
namespace ferry::detail {

/// One row of this many bytes.
inline backend::Rows contiguous(std::size_t bytes) { return {1, bytes, bytes, bytes}; }

void send(DeviceState& device, backend::Queue& queue, backend::Span to, const void* from,
          const backend::Rows& rows);
void fetch(DeviceState& device, backend::Queue& queue, void* to, backend::Span from,
           const backend::Rows& rows);

/// Sends bytes that are put together on the way, on many threads.
void send_packed(DeviceState& device, backend::Queue& queue, backend::Span to, const Pack& pack);

/// These leave the copy to the driver, and return once it is queued.
void enqueue(backend::Queue& queue, backend::Span to, const void* from, const backend::Rows& rows);
void enqueue(backend::Queue& queue, void* to, backend::Span from, const backend::Rows& rows);

/// Returns whether `host` is pageable memory, which neither Ferry nor anyone else has pinned.
bool is_ordinary(DeviceState& device, const void* host);

}  // namespace ferry::detail
