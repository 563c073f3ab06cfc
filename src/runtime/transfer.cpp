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

/// Takes the rows as laid end to end, and splits the `bytes` from `offset` at row boundaries. Calls
/// visit(position, done, bytes) for each part, where `position` is its offset in the strided memory
/// and `done` is the size of the earlier parts.
void for_each_part(std::size_t width, std::size_t pitch, std::size_t offset, std::size_t bytes,
                   auto visit) {
  std::size_t row = offset / width;
  for (std::size_t done = 0, column = offset % width; done < bytes; column = 0, ++row) {
    const std::size_t part = std::min(width - column, bytes - done);
    visit(row * pitch + column, done, part);
    done += part;
  }
}

/// Returns the rows to stage, or nothing if the driver's own copy is faster.
std::optional<DeviceRows> plan_staging(DeviceState& device, Way way, const void* host, Span span,
                                       const Rows& rows) {
  const std::size_t pitch = way == Way::up ? rows.to_pitch : rows.from_pitch;
  const std::size_t bytes = rows.count * rows.width;
  if (!is_worth_staging(way, bytes) || !is_ordinary(device, host)) return {};
  if (pitch == rows.width) return DeviceRows{span};
  if (rows.width > max_staged_width) return {};
  return DeviceRows{span, bytes, rows.width, pitch};
}

/// Runs `copy` with a lease of the ring, or returns false if none is available. It waits for the
/// queue's earlier work first, so that no thread and no block of the ring is held up behind a
/// kernel.
bool through_ring(DeviceState& device, backend::Queue& queue, std::size_t bytes,
                  const std::function<void(const StagingRing::Lease&)>& copy) {
  device.wait(queue);
  const StagingRing::Lease ring(device.ring(), bytes);
  if (ring.bytes() != 0) copy(ring);
  return ring.bytes() != 0;
}

/// Runs `start` and waits, even after a failure, so that the driver is done with the host's memory.
void directly(DeviceState& device, backend::Queue& queue, auto start) {
  try {
    start();
  } catch (const Error&) {
    queue.finish();
    throw;
  }
  device.wait(queue);
}

/// Stages a small download through one pinned block, which beats the driver's own staging below 2
/// MiB. Returns false if that would not pay, or if no block is available.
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
