#include "backends/opencl/queue.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "backends/opencl/marker.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/module.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace ferry::backend::opencl {
namespace {

constexpr std::size_t one_slice = 0;
std::array<std::size_t, 3> origin(std::size_t offset) { return {offset, 0, 0}; }
std::array<std::size_t, 3> extent(const Rows& rows) { return {rows.width, rows.count, 1}; }

cl_map_flags map_flags(detail::MapFor use) {
  if (use == detail::MapFor::reading) return CL_MAP_READ;
  return use == detail::MapFor::updating ? CL_MAP_READ | CL_MAP_WRITE
                                         : CL_MAP_WRITE_INVALIDATE_REGION;
}

class OpenClQueue : public Queue {
 public:
  OpenClQueue(const Context& context, Owned<cl_command_queue> queue)
      : context_(context), queue_(std::move(queue)) {}

  void upload(Span to, const void* from) override {
    enqueue("an upload", api().clEnqueueWriteBuffer, buffer_of(to), cl_bool{CL_FALSE}, to.offset,
            to.bytes, from);
  }
  void download(void* to, Span from) override {
    enqueue("a download", api().clEnqueueReadBuffer, buffer_of(from), cl_bool{CL_FALSE},
            from.offset, from.bytes, to);
  }
  void copy(Span to, Span from) override {
    enqueue("a copy", api().clEnqueueCopyBuffer, buffer_of(from), buffer_of(to), from.offset,
            to.offset, to.bytes);
  }

  void upload_rows(Span to, const void* from, const Rows& rows) override {
    enqueue("an upload", api().clEnqueueWriteBufferRect, buffer_of(to), cl_bool{CL_FALSE},
            origin(to.offset).data(), origin(0).data(), extent(rows).data(), rows.to_pitch,
            one_slice, rows.from_pitch, one_slice, from);
  }
  void download_rows(void* to, Span from, const Rows& rows) override {
    enqueue("a download", api().clEnqueueReadBufferRect, buffer_of(from), cl_bool{CL_FALSE},
            origin(from.offset).data(), origin(0).data(), extent(rows).data(), rows.from_pitch,
            one_slice, rows.to_pitch, one_slice, to);
  }
  void copy_rows(Span to, Span from, const Rows& rows) override {
    // Within one buffer, OpenCL allows only one pitch.
    if (buffer_of(to) == buffer_of(from) && rows.to_pitch != rows.from_pitch)
      return Queue::copy_rows(to, from, rows);
    enqueue("a copy", api().clEnqueueCopyBufferRect, buffer_of(from), buffer_of(to),
            origin(from.offset).data(), origin(to.offset).data(), extent(rows).data(),
            rows.from_pitch, one_slice, rows.to_pitch, one_slice);
  }

  void fill(Span to, std::span<const std::byte> pattern) override {
    // NVIDIA's driver takes a fill's offset and length in 32 bits, so each GiB is a sub-buffer.
    const std::size_t end = to.offset + to.bytes;
    for (std::size_t base = to.offset / gib * gib; base < end; base += gib) {
      const Span window{to.memory, base, std::min(gib, end - base)};
      const Owned<cl_mem> part = base == 0 ? nullptr : sub_buffer(window);
      const std::size_t skipped = std::max(to.offset, base) - base;
      enqueue("a fill", api().clEnqueueFillBuffer, part ? part.get() : buffer_of(to),
              pattern.data(), pattern.size(), skipped, window.bytes - skipped);
    }
  }
  void launch(const Kernel& kernel, const Geometry& geometry,
              std::span<const Binding> arguments) override {
    static_cast<const OpenClKernel&>(kernel).enqueue(queue_.get(), geometry, arguments);
  }

  void* map(Span span, detail::MapFor use) override {
    if (!context_.is_unified()) return nullptr;
    cl_int status = CL_SUCCESS;
    void* const mapped =
        api().clEnqueueMapBuffer(queue_.get(), buffer_of(span), CL_FALSE, map_flags(use),
                                 span.offset, span.bytes, 0, nullptr, nullptr, &status);
    context_.check_call(status, "mapping a buffer");
    return mapped;
  }
  void unmap(Span span, void* mapped) override {
    enqueue("unmapping a buffer", api().clEnqueueUnmapMemObject, buffer_of(span), mapped);
  }

  std::unique_ptr<Event> record() override {
    return std::make_unique<Marker>(context_, queue_.get());
  }

  void wait_for(const Event& event) override {
    cl_event handle = static_cast<const Marker&>(event).handle();
    context_.check_call(api().clEnqueueBarrierWithWaitList(queue_.get(), 1, &handle, nullptr),
                        "ordering two queues");
  }

  void finish() override { context_.check_wait(opencl::finish(queue_.get())); }
  void* native() const override { return queue_.get(); }

 private:
  void enqueue(std::string_view doing, auto function, auto... arguments) {
    context_.check_call(function(queue_.get(), arguments..., 0, nullptr, nullptr), doing);
  }

  const Context& context_;
  Owned<cl_command_queue> queue_;
};

/// The driver cannot copy, fill or map imported memory, so this queue uses its host address
/// instead.
class ImportAwareQueue final : public OpenClQueue {
 public:
  using OpenClQueue::OpenClQueue;

  void upload(Span to, const void* from) override {
    if (!host_of(to)) return OpenClQueue::upload(to, from);
    finish();
    std::memmove(host_of(to), from, to.bytes);
  }
  void download(void* to, Span from) override {
    if (!host_of(from)) return OpenClQueue::download(to, from);
    finish();
    std::memmove(to, host_of(from), from.bytes);
  }
  void copy(Span to, Span from) override {
    if (host_of(to)) return download(host_of(to), from);
    host_of(from) ? upload(to, host_of(from)) : OpenClQueue::copy(to, from);
  }

  // NOLINTBEGIN(bugprone-parent-virtual-call): the base's own go row by row, through those above.
  void upload_rows(Span to, const void* from, const Rows& rows) override {
    host_of(to) ? Queue::upload_rows(to, from, rows) : OpenClQueue::upload_rows(to, from, rows);
  }
  void download_rows(void* to, Span from, const Rows& rows) override {
    host_of(from) ? Queue::download_rows(to, from, rows)
                  : OpenClQueue::download_rows(to, from, rows);
  }
  void copy_rows(Span to, Span from, const Rows& rows) override {
    host_of(to) || host_of(from) ? Queue::copy_rows(to, from, rows)
                                 : OpenClQueue::copy_rows(to, from, rows);
  }
  // NOLINTEND(bugprone-parent-virtual-call)

  void fill(Span to, std::span<const std::byte> pattern) override {
    std::byte* const host = host_of(to);
    if (!host) return OpenClQueue::fill(to, pattern);
    finish();
    for (std::size_t at = 0; at < to.bytes; at += pattern.size())
      std::ranges::copy(pattern, host + at);
  }

  void* map(Span span, detail::MapFor use) override {
    return host_of(span) ? host_of(span) : OpenClQueue::map(span, use);
  }
  void unmap(Span span, void* mapped) override {
    if (!host_of(span)) OpenClQueue::unmap(span, mapped);
  }

 private:
  static std::byte* host_of(Span span) { return ImportedMemory::host_of(span); }
};

}  // namespace

std::unique_ptr<Queue> create_queue(const Context& context) {
  return std::make_unique<ImportAwareQueue>(context, context.create_queue());
}

std::unique_ptr<Queue> borrow_queue(const Context& context, cl_command_queue queue) {
  if (!queue) refuse("the cl_command_queue is null");
  const auto get = api().clGetCommandQueueInfo;
  if (query<cl_context>(get, queue, CL_QUEUE_CONTEXT) != context.handle() ||
      query<cl_device_id>(get, queue, CL_QUEUE_DEVICE) != context.device()) {
    refuse("the cl_command_queue belongs to another context or device",
           "Open the device with ferry::opencl::borrow_context.");
  }
  const auto properties = query<cl_command_queue_properties>(get, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    refuse("the cl_command_queue is out of order, and Ferry's queues keep order");
  }
  check(api().clRetainCommandQueue(queue), "retaining a queue");
  return std::make_unique<ImportAwareQueue>(context, Owned<cl_command_queue>(queue));
}

}  // namespace ferry::backend::opencl
