#pragma once

#include <functional>
#include <span>

#include "backends/backend.hpp"
#include "runtime/staging_ring.hpp"

// Copies through pinned memory, in which many threads move the host's side while the bus moves the
// device's. They take an idle queue and leave it so.
namespace ferry::detail {

/// The most that a Pack or an Unpack is asked for at once.
constexpr std::size_t staged_piece_bytes = 128 * kib;
/// The widest row of a strided DeviceRows.
constexpr std::size_t max_staged_width = 512 * kib;

/// Returns the source's bytes from `offset` on, as many as `scratch` holds. It may assemble them in
/// `scratch`, or return a pointer to where they already are.
using Pack = std::function<const std::byte*(std::size_t offset, std::span<std::byte> scratch)>;
using Unpack = std::function<void(std::size_t offset, std::span<const std::byte> bytes)>;

/// The device's side of a copy: `bytes` in all, in rows that begin at the start of `span`.
struct DeviceRows {
  backend::Span span;
  std::size_t bytes = span.bytes;
  std::size_t width = 1;
  std::size_t pitch = 1;
};

enum class Way { up, down };

/// Whether this beats the driver's own copy of ordinary memory.
bool is_worth_staging(Way way, std::size_t bytes);

void upload_staged(backend::Queue& queue, const StagingRing::Lease& ring, const DeviceRows& to,
                   const Pack& pack);
void download_staged(backend::Queue& queue, const StagingRing::Lease& ring, const DeviceRows& from,
                     const Unpack& unpack);

}  // namespace ferry::detail
