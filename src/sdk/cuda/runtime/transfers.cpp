#include "sdk/cuda/runtime/transfers.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstring>
#include <vector>

#include "core/arithmetic.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/arrays.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/modules.hpp"

namespace ferry::cudart {
namespace {

using enum AllocationInfo::Kind;
using check::Transfer;
using check::Verdict;

struct Boxes {
  Box to;
  Box from;
  cudaExtent extent;
};

bool is_empty(cudaExtent extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

/// Validates one end of a copy, and returns whether that is the host's ordinary (pageable) memory.
/// Such memory is refused unless `may_be_ordinary`.
bool check_end(const Box& box, cudaExtent extent, bool may_be_ordinary) {
  if (box.is_checked_variable) return false;
  const std::optional<AllocationInfo> allocation = allocations().find(box.start);
  if (!allocation) {
    require(may_be_ordinary && box.start && !allocations().device_heap().holds(box.start));
    return true;
  }
  const __uint128_t reach = __uint128_t{extent.depth - 1} * box.slice_pitch +
                            __uint128_t{extent.height - 1} * box.pitch + extent.width;
  require(allocation->kind != from_kernel && reach <= allocation->bytes_from(box.start));
  return false;
}

void for_each_row(const Box& to, cudaExtent extent, const auto& call) {
  const sdk::Heap::Access access(allocations().device_heap(), to.start);
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) call(y, z);
  }
}

void copy_now(const Box& to, const Box& from, cudaExtent extent) {
  const sdk::Heap::Access access(allocations().device_heap(), from.start);
  for_each_row(to, extent, [&](size_t y, size_t z) {
    std::memmove(to.row(y, z), from.row(y, z), extent.width);
  });
}

Transfer::End end_of(const Box& box, Transfer::Side side = Transfer::Side::either) {
  return {box.start, box.pitch, box.slice_pitch,
          box.is_checked_variable ? Transfer::Side::either : side};
}

Transfer transfer_of(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind) {
  using enum Transfer::Side;
  const auto side = [&](cudaMemcpyKind device_kind) {
    if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDeviceToDevice) return either;
    return kind == device_kind || kind == cudaMemcpyDeviceToDevice ? Transfer::Side::device : host;
  };
  return {end_of(to, side(cudaMemcpyHostToDevice)), end_of(from, side(cudaMemcpyDeviceToHost)),
          extent.width, extent.height, extent.depth};
}

/// Whether a finding already explains what is wrong with this thread's current copy.
thread_local bool is_explained = false;

void vet(const Transfer& transfer, When when) {
  const Verdict verdict = checker() ? checker()->vet(transfer, when.function) : Verdict::fine;
  is_explained = verdict != Verdict::fine;
  require(verdict != Verdict::forbidden);
}

/// Shows the checker a finished transfer. It looks at the bytes, so both ends have to be open.
void check_data(const check::OperationPtr& operation, const Transfer& transfer) {
  sdk::Heap& heap = allocations().device_heap();
  const sdk::Heap::Access to(heap, transfer.to.start);
  const sdk::Heap::Access from(heap, transfer.from.value_or(transfer.to).start);
  checker()->operations().transferred(operation, transfer);
}

/// What CUDA guarantees to be finished when the call returns. A copy may finish earlier here than
/// on a GPU, and the checker must not rely on that.
enum class Known { nothing, earlier_work, copy };

void submit(When when, bool waits, Known known, const Transfer& transfer,
            const std::function<void()>& work) {
  const Point point =
      enqueue(when.stream, {when.function, [=](const check::OperationPtr& operation) {
                              if (sticky_error() != cudaSuccess) return;
                              work();
                              if (checker()) check_data(operation, transfer);
                            }});
  if (waits) finish({point.mark, known == Known::copy ? point.operation : nullptr});
  if (known == Known::earlier_work && point.operation)
    checker()->operations().host_waits_for_all_before(*point.operation);
}

bool is_on_device(const Box& box) {
  const std::optional<AllocationInfo> allocation = allocations().find(box.start);
  return box.is_checked_variable || (allocation && allocation->kind == device);
}

/// Validates both ends, and returns whether each is the host's ordinary memory. An end that `kind`
/// puts on the device must be known to the device, and one that it puts on the host may be any
/// memory.
std::pair<bool, bool> check_ends(const Boxes& boxes, cudaMemcpyKind kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  return {check_end(boxes.to, boxes.extent,
                    kind != cudaMemcpyHostToDevice && kind != cudaMemcpyDeviceToDevice),
          check_end(boxes.from, boxes.extent,
                    kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDeviceToDevice)};
}

void require_pitches(const Boxes& boxes) {
  require(boxes.extent.width <= boxes.to.pitch && boxes.extent.width <= boxes.from.pitch,
          boxes.extent.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
}

/// If either end is an array, the width counts texels, and so does the x offset in an array.
Boxes boxes_of(const cudaMemcpy3DParms& order) {
  cudaExtent extent = order.extent;
  if (cudaArray_t array = order.dstArray ? order.dstArray : order.srcArray) {
    require(!__builtin_mul_overflow(extent.width, array_at(array).texel_bytes(), &extent.width));
  }
  const auto box_of = [&](cudaArray_t array, const cudaPitchedPtr& volume, cudaPos at) {
    require(!array || !volume.ptr);
    if (array)
      return array_at(array).box({at.x * array_at(array).texel_bytes(), at.y, at.z}, extent);
    require(extent.depth <= 1 || extent.height <= volume.ysize, cudaErrorInvalidPitchValue);
    require(extent.width > volume.pitch || at.x <= volume.pitch - extent.width);
    return within(volume, at);
  };
  const Boxes boxes{box_of(order.dstArray, order.dstPtr, order.dstPos),
                    box_of(order.srcArray, order.srcPtr, order.srcPos), extent};
  require_pitches(boxes);
  return boxes;
}

/// Zeroes whole huge pages of the checker's memory by returning them to the system, after which
/// they read as zeros. A large pool that is cleared and then hardly used thus costs neither time
/// nor memory.
void fill_row(void* row, int value, std::size_t bytes) {
  auto* const start = static_cast<std::byte*>(row);
  constexpr std::size_t huge_page = 2 * mib;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(row) % huge_page;
  const std::size_t pages = bytes > head ? (bytes - head) / huge_page * huge_page : 0;
  const bool is_given_back = value == 0 && pages != 0 && checker() &&
                             checker()->has_allocated(row) &&
                             madvise(start + head, pages, MADV_DONTNEED) == 0;
  std::memset(start, value, is_given_back ? head : bytes);
  if (is_given_back) std::memset(start + head + pages, 0, bytes - head - pages);
}

Transfer transfer_of_fill(const Box& to, cudaExtent extent) {
  return {end_of(to, Transfer::Side::device), {}, extent.width, extent.height, extent.depth};
}

/// Returns a check, for each launch of a graph, that the host has not freed an end of its copy.
std::function<Verdict()> watch_host_blocks(const char* function, const Transfer& transfer) {
  std::vector<const void*> blocks{transfer.to.start, transfer.from.value_or(transfer.to).start};
  std::erase_if(blocks,
                [](const void* start) { return !checker() || !checker()->is_host_block(start); });
  return [=] {
    if (std::ranges::all_of(blocks,
                            [](const void* start) { return checker()->is_host_block(start); }))
      return Verdict::fine;
    checker()->report(
        {check::Kind::use_after_free,
         {},
         fmt::format("{} in this graph uses memory that the host has freed", function),
         "A graph keeps a copy's pointers, and not its data. The memory has to last until its last "
         "launch is over."},
        function);
    return Verdict::forbidden;
  };
}

/// A graph may be launched after its memory has been freed, so `work` checks that again.
Command command_for_graph(const char* function, const Transfer& transfer,
                          std::function<void()> work) {
  return {
      function,
      [=, work = std::move(work)](const check::OperationPtr& operation) {
        if (sticky_error() != cudaSuccess || (operation && operation->is_refused)) return;
        try {
          work();
          if (operation) check_data(operation, transfer);
        } catch (const Refusal&) {
          if (!operation)
            fmt::print(stderr,
                       "ferry: {} in a graph failed: its memory has been freed, or is too small\n",
                       function);
          set_sticky_error(cudaErrorIllegalAddress);
        }
      },
      [=, vet_host = watch_host_blocks(function, transfer)](const check::OperationPtr& operation) {
        operation->is_refused = vet_host() == Verdict::forbidden ||
                                checker()->vet(transfer, function) == Verdict::forbidden;
      }};
}

NodeContent node_for_copy(const cudaMemcpy3DParms& order, const Boxes& boxes, When when) {
  const Transfer transfer = transfer_of(boxes.to, boxes.from, boxes.extent, order.kind);
  NodeContent node{{.type = cudaGraphNodeTypeMemcpy, .memcpy = {0, {}, order}}};
  if (is_empty(boxes.extent)) return node;
  try {
    check_ends(boxes, order.kind);
  } catch (const Refusal&) {
    vet(transfer, when);
    throw;
  }
  node.command = command_for_graph(when.function, transfer, [boxes, kind = order.kind] {
    check_ends(boxes, kind);
    copy_now(boxes.to, boxes.from, boxes.extent);
  });
  return node;
}

NodeContent node_for_fill(const cudaMemsetParams& order, const Box& to, cudaExtent extent,
                          const char* function) {
  return {{.type = cudaGraphNodeTypeMemset, .memset = order},
          command_for_graph(function, transfer_of_fill(to, extent), [=] {
            check_end(to, extent, false);
            for_each_row(to, extent, [&](size_t y, size_t z) {
              if (order.elementSize == 1 || order.value == 0)
                return fill_row(to.row(y, z), static_cast<int>(order.value), extent.width);
              for (size_t x = 0; x < extent.width; x += order.elementSize)
                std::memcpy(to.row(y, z) + x, &order.value, order.elementSize);
            });
          })};
}

}  // namespace

Box flat(const void* start, size_t pitch) {
  return {static_cast<std::byte*>(const_cast<void*>(start)), pitch, 0};
}

Box within(const cudaPitchedPtr& volume, cudaPos at) {
  Box box{static_cast<std::byte*>(volume.ptr), volume.pitch, volume.pitch * volume.ysize};
  if (box.start) box.start = box.row(at.y, at.z) + at.x;
  return box;
}

Box in_variable(const void* symbol, size_t bytes, size_t offset) {
  const ferry_sim::Variable& declared = variable_at(symbol);
  require(offset <= declared.bytes && bytes <= declared.bytes - offset);
  Box box = flat(static_cast<std::byte*>(declared.address) + offset);
  box.is_checked_variable = true;
  return box;
}

cudaMemcpy3DParms volume_of(const Box& to, const Box& from, cudaExtent extent,
                            cudaMemcpyKind kind) {
  const auto pointer_to = [&](const Box& box) {
    const size_t pitch = std::max(box.pitch, extent.width);
    return cudaPitchedPtr{box.start, pitch, extent.width,
                          box.slice_pitch == 0 ? extent.height : box.slice_pitch / pitch};
  };
  return {nullptr, {}, pointer_to(from), nullptr, {}, pointer_to(to), extent, kind};
}

cudaError_t call_copy(When when, const std::function<void()>& body) {
  is_explained = false;
  const cudaError_t error = call(body);
  if (checker() && error != cudaSuccess && error != sticky_error() &&
      error != cudaErrorInitializationError && !is_about_capture(error) && !is_explained)
    checker()->operations().refuse_copy(when.function, cudaGetErrorName(error));
  return error;
}

void copy(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind, When when) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  if (is_empty(extent)) return;
  if (!when.is_async) forbid_in_capture(when.stream);
  if (is_capturing(when.stream))
    return capture(when.stream,
                   node_for_copy(volume_of(to, from, extent, kind), {to, from, extent}, when));
  const Transfer transfer = transfer_of(to, from, extent, kind);
  vet(transfer, when);
  const auto [to_ordinary, from_ordinary] = check_ends({to, from, extent}, kind);
  // A copy must have finished with pageable memory when the call returns. A small upload achieves
  // that by copying the bytes aside.
  const bool is_small = extent.width <= 64 * kib && extent.height == 1 && extent.depth == 1;
  if (when.is_async && from_ordinary && !to_ordinary && is_small) {
    return submit(when, false, Known::nothing, transfer,
                  [=, kept = std::vector(from.start, from.start + extent.width)] {
                    copy_now(to, flat(kept.data()), extent);
                  });
  }
  Known known = Known::nothing;
  if (when.is_async ? to_ordinary : !is_on_device(to) || !is_on_device(from))
    known = from_ordinary && is_on_device(to) ? Known::earlier_work : Known::copy;
  submit(when, !when.is_async || to_ordinary || from_ordinary, known, transfer,
         [=] { copy_now(to, from, extent); });
}

void copy_rows(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind, When when) {
  require_pitches({to, from, extent});
  copy(to, from, extent, kind, when);
}

void copy_volume(const cudaMemcpy3DParms& order, When when) {
  const auto [to, from, extent] = boxes_of(order);
  copy(to, from, extent, order.kind, when);
}

void fill(const Box& to, int value, cudaExtent extent, When when) {
  if (is_empty(extent)) return;
  require(extent.width <= to.pitch);
  if (!when.is_async) forbid_in_capture(when.stream);
  if (is_capturing(when.stream)) {
    const cudaMemsetParams order{to.start, to.pitch,     static_cast<unsigned char>(value),
                                 1,        extent.width, extent.height};
    return capture(when.stream, node_for_fill(order, to, extent, when.function));
  }
  const Transfer transfer = transfer_of_fill(to, extent);
  vet(transfer, when);
  check_end(to, extent, false);
  submit(when, !when.is_async, !when.is_async && !is_on_device(to) ? Known::copy : Known::nothing,
         transfer, [=] {
           for_each_row(to, extent,
                        [&](size_t y, size_t z) { fill_row(to.row(y, z), value, extent.width); });
         });
}

NodeContent copy_node(const cudaMemcpy3DParms& order) {
  return node_for_copy(order, boxes_of(order), {"the copy node"});
}

NodeContent fill_node(const cudaMemsetParams& order) {
  cudaExtent extent{0, order.height, 1};
  require((order.elementSize == 1 || order.elementSize == 2 || order.elementSize == 4) &&
          !__builtin_mul_overflow(order.width, order.elementSize, &extent.width));
  require(!is_empty(extent) && (order.height == 1 || extent.width <= order.pitch));
  return node_for_fill(order, flat(order.dst, order.pitch), extent, "the fill node");
}

}  // namespace ferry::cudart
