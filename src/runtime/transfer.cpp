#include "runtime/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "core/host.hpp"
#include "core/streaming.hpp"
#include "core/thread_pool.hpp"

namespace ferry::detail {
namespace {

using backend::Rows;
using backend::Span;

/// Calls visit(position, done, bytes) for each part of a row among `bytes` from `offset` of rows
/// laid end to end. `position` counts in the strided memory, and `done` from `offset`.
void for_each_part(std::size_t width, std::size_t pitch, std::size_t offset, std::size_t bytes,
                   auto visit) {
  std::size_t row = offset / width;
  for (std::size_t done = 0, column = offset % width; done < bytes; column = 0, ++row) {
    const std::size_t part = std::min(width - column, bytes - done);
    visit(row * pitch + column, done, part);
    done += part;
  }
}

/// Nothing if the driver does better by itself.
std::optional<DeviceRows> plan_staging(DeviceState& device, Way way, const void* host, Span span,
                                       const Rows& rows) {
  const std::size_t pitch = way == Way::up ? rows.to_pitch : rows.from_pitch;
  const std::size_t bytes = rows.count * rows.width;
  if (!is_worth_staging(way, bytes) || !is_ordinary(device, host)) return {};
  if (pitch == rows.width) return DeviceRows{span};
  if (rows.width > max_staged_width) return {};
  return DeviceRows{span, bytes, rows.width, pitch};
}

/// False if there is no ring to be had. It waits for the queue's earlier work first, so that no
/// thread and no block of the ring is held up behind a kernel.
bool through_ring(DeviceState& device, backend::Queue& queue, std::size_t bytes,
                  const std::function<void(const StagingRing::Lease&)>& copy) {
  device.wait(queue);
  const StagingRing::Lease ring(device.ring(), bytes);
  if (ring.bytes() != 0) copy(ring);
  return ring.bytes() != 0;
}

/// Runs `start` and waits. The driver is done with the host's memory after a failure too.
void directly(DeviceState& device, backend::Queue& queue, auto start) {
  try {
    start();
  } catch (const Error&) {
    queue.finish();
    throw;
  }
  device.wait(queue);
}

/// A driver stages a small download too, but more slowly. From 2 MiB on, it is level or ahead.
/// False if this would not pay, or there is no block to be had.
bool fetch_through_one_block(DeviceState& device, backend::Queue& queue, void* to, Span from) {
  if (from.bytes > mib || device.info().unified_memory || !is_ordinary(device, to)) return false;
  const StagingRing::Lease block(device.ring(), from.bytes);
  if (block.bytes() == 0) return false;
  directly(device, queue, [&] { queue.download(block.at(0), from); });
  std::memcpy(to, block.at(0), from.bytes);
  return true;
}

void pack_on_all_threads(std::byte* to, std::size_t offset, std::size_t bytes, const Pack& pack) {
  parallel_pieces(bytes, staged_piece_bytes, [&](std::size_t begin, std::size_t end) {
    const std::byte* const packed = pack(offset + begin, {to + begin, to + end});
    if (packed != to + begin) std::memcpy(to + begin, packed, end - begin);
  });
}

}  // namespace

bool is_ordinary(DeviceState& device, const void* host) {
  return !device.pinned().find(host, 1) && !device.backend().is_pinned(host);
}

void enqueue(backend::Queue& queue, Span to, const void* from, const Rows& rows) {
  rows.count == 1 ? queue.upload(to, from) : queue.upload_rows(to, from, rows);
}

void enqueue(backend::Queue& queue, void* to, Span from, const Rows& rows) {
  rows.count == 1 ? queue.download(to, from) : queue.download_rows(to, from, rows);
}

void send(DeviceState& device, backend::Queue& queue, Span to, const void* from, const Rows& rows) {
  const auto* const host = static_cast<const std::byte*>(from);
  if (const auto plan = plan_staging(device, Way::up, from, to, rows)) {
    const auto gather = [&](std::size_t offset, std::span<std::byte> scratch) -> const std::byte* {
      if (rows.from_pitch == rows.width) return host + offset;
      for_each_part(rows.width, rows.from_pitch, offset, scratch.size(),
                    [&](std::size_t position, std::size_t done, std::size_t bytes) {
                      std::memcpy(&scratch[done], host + position, bytes);
                    });
      return scratch.data();
    };
    const auto copy = [&](const auto& ring) { upload_staged(queue, ring, *plan, gather); };
    if (through_ring(device, queue, plan->bytes, copy)) return;
  }
  directly(device, queue, [&] { enqueue(queue, to, from, rows); });
}

void fetch(DeviceState& device, backend::Queue& queue, void* to, Span from, const Rows& rows) {
  if (rows.count == 1 && fetch_through_one_block(device, queue, to, from)) return;
  if (const auto plan = plan_staging(device, Way::down, to, from, rows)) {
    const auto scatter = [&](std::size_t offset, std::span<const std::byte> staged) {
      for_each_part(rows.width, rows.to_pitch, offset, staged.size(),
                    [&](std::size_t position, std::size_t done, std::size_t bytes) {
                      stream_copy(static_cast<std::byte*>(to) + position, &staged[done], bytes);
                    });
    };
    const auto copy = [&](const auto& ring) { download_staged(queue, ring, *plan, scatter); };
    if (through_ring(device, queue, plan->bytes, copy)) return;
  }
  directly(device, queue, [&] { enqueue(queue, to, from, rows); });
}

void send_packed(DeviceState& device, backend::Queue& queue, Span to, const Pack& pack) {
  // Packing is a copy already, so the ring wins sooner and with any number of threads.
  const auto copy = [&](const auto& ring) { upload_staged(queue, ring, {to}, pack); };
  if (to.bytes >= mib && through_ring(device, queue, to.bytes, copy)) return;

  const std::size_t slab_bytes = std::min(to.bytes, 16 * mib);
  const HostBlock slab = make_host_block(slab_bytes);
  for (std::size_t done = 0; done < to.bytes; done += slab_bytes) {
    const std::size_t bytes = std::min(slab_bytes, to.bytes - done);
    pack_on_all_threads(slab.get(), done, bytes, pack);
    directly(device, queue, [&] {
      queue.upload({to.memory, to.offset + done, bytes}, slab.get());
    });
  }
}

}  // namespace ferry::detail

namespace ferry {

std::size_t Device::staging_bytes() const {
  detail::DeviceState& device = *detail::state_of(*this);
  return device.ring().bytes() + device.small_uploads().bytes();
}

void Device::limit_staging(Size bytes) const {
  detail::DeviceState& device = *detail::state_of(*this);
  device.attempt([&] { device.limit_staging(bytes); });
}

}  // namespace ferry
