// The public copies: their checks, and which way each goes.
#include "core/text.hpp"
#include "runtime/allocation.hpp"
#include "runtime/transfer.hpp"

namespace ferry::detail {
namespace {

using backend::Rows;

struct Side {
  std::string_view name;
  std::size_t count;
};

/// Checks that the rows fit in `side`, and returns its pitch in bytes.
std::size_t check_pitch(const Rect& rect, std::size_t chosen, Side side, ElementType type) {
  const std::size_t pitch = chosen == 0 ? std::size_t{rect.width} : chosen;
  if (pitch < rect.width) {
    refuse(fmt::format("the pitch of {}, {}, is less than the width, {}", side.name, pitch,
                       std::size_t{rect.width}),
           "Both count elements.");
  }
  if (rect.width > side.count || rect.height - 1 > (side.count - rect.width) / pitch) {
    refuse(fmt::format("{} of {} at a pitch of {} go past the end: {} has {}",
                       counted(rect.height, "row"), std::size_t{rect.width}, pitch, side.name,
                       counted(side.count, "element")));
  }
  return (rect.height == 1 ? std::size_t{rect.width} : pitch) * type.size;
}

/// Checks the sizes of a copy and returns its rows, merged into one if both sides are contiguous.
Rows check_shape(Side to, Side from, const MaybeRect& rect, ElementType type) {
  if (!rect) {
    if (to.count == from.count) return contiguous(to.count * type.size);
    refuse(fmt::format("sizes differ: {} has {} and {} {}", from.name,
                       counted(from.count, "element"), to.name, to.count),
           "To copy a part, take view(offset, count) or a subspan.");
  }
  if (rect->width == 0 || rect->height == 0) return contiguous(0);
  const Rows rows{rect->height, rect->width * type.size,
                  check_pitch(*rect, rect->to_pitch, to, type),
                  check_pitch(*rect, rect->from_pitch, from, type)};
  const bool is_packed = rows.to_pitch == rows.width && rows.from_pitch == rows.width;
  return is_packed ? contiguous(rows.count * rows.width) : rows;
}

std::size_t reach(const Rows& rows, std::size_t pitch) {
  return (rows.count - 1) * pitch + rows.width;
}

backend::Span span_of(const Region& region, const Rows& rows, std::size_t pitch) {
  return {region.allocation->memory.get(), region.byte_offset, reach(rows, pitch)};
}

/// Calls `start`, which queues a copy, and keeps the pinned host bytes alive until the copy is
/// done.
void keep_pinned(DeviceState& device, backend::Queue& queue, const void* host, std::size_t bytes,
                 auto start) {
  const auto block = device.pinned().find(host, bytes);
  if (!block) {
    refuse("an asynchronous copy needs host memory from this device's allocate_pinned()",
           "upload() and download() take any memory.");
  }
  try {
    start();
    device.in_flight().add(queue.record(), block);
  } catch (const Error&) {
    queue.finish();
    throw;
  }
}

bool may_return_early(DeviceState& device, const backend::Queue& queue, const Region& to,
                      const void* from, const Rows& rows) {
  // Pinned memory is excluded, because an earlier download into it may still be pending.
  return rows.count == 1 && rows.width <= SmallUploads::max_bytes &&
         &queue == &device.default_queue() && !to.allocation->is_known_outside &&
         is_ordinary(device, from);
}

/// Compares the two sides row by row, since rows may interleave without overlapping, as the left
/// and right halves of an image do.
bool rows_overlap(const Region& to, const Region& from, const Rows& rows) {
  const std::optional<std::ptrdiff_t> apart = distance(to, from);
  if (!apart) return false;
  std::ptrdiff_t ahead = *apart;  // How far the next row of `from` starts after that of `to`.
  for (std::size_t written = 0, read = 0; written < rows.count && read < rows.count;) {
    if (std::cmp_less(std::abs(ahead), rows.width)) return true;
    ++(ahead > 0 ? written : read);
    ahead += static_cast<std::ptrdiff_t>(ahead > 0 ? -rows.to_pitch : rows.from_pitch);
  }
  return false;
}

}  // namespace

void upload(const Queue* chosen, const Region& to, const void* from, std::size_t count,
            const MaybeRect& rect, Completion completion) {
  DeviceState& device = owner_of(to);
  device.attempt([&] {
    backend::Queue& queue = device.queue(chosen);
    require_usable(device, to, "the buffer");
    const Rows rows = check_shape({"the device", to.count}, {"the host", count}, rect, to.type);
    const backend::Span span = span_of(to, rows, rows.to_pitch);
    if (rows.width == 0) return;
    if (completion == Completion::queued) {
      keep_pinned(device, queue, from, reach(rows, rows.from_pitch),
                  [&] { enqueue(queue, span, from, rows); });
    } else if (!may_return_early(device, queue, to, from, rows) ||
               !device.small_uploads().try_upload(span, from)) {
      send(device, queue, span, from, rows);
    }
  });
}

void download(const Queue* chosen, void* to, std::size_t count, const Region& from,
              const MaybeRect& rect, Completion completion) {
  DeviceState& device = owner_of(from);
  device.attempt([&] {
    backend::Queue& queue = device.queue(chosen);
    require_usable(device, from, "the buffer");
    const Rows rows = check_shape({"the host", count}, {"the device", from.count}, rect, from.type);
    const backend::Span span = span_of(from, rows, rows.from_pitch);
    if (completion == Completion::on_return) {
      rows.width == 0 ? device.wait(queue) : fetch(device, queue, to, span, rows);
    } else if (rows.width != 0) {
      keep_pinned(device, queue, to, reach(rows, rows.to_pitch),
                  [&] { enqueue(queue, to, span, rows); });
    }
  });
}

void copy(const Queue* chosen, const Region& to, const Region& from, const MaybeRect& rect) {
  DeviceState& device = owner_of(to);
  device.attempt([&] {
    backend::Queue& queue = device.queue(chosen);
    require_usable(device, to, "copy: the destination");
    require_usable(device, from, "copy: the source");
    const Rows rows =
        check_shape({"the destination", to.count}, {"the source", from.count}, rect, to.type);
    if (rows.width == 0) return;
    if (rows_overlap(to, from, rows)) refuse("copy: the destination and the source overlap");
    const backend::Span target = span_of(to, rows, rows.to_pitch);
    const backend::Span source = span_of(from, rows, rows.from_pitch);
    rows.count == 1 ? queue.copy(target, source) : queue.copy_rows(target, source, rows);
  });
}

}  // namespace ferry::detail
