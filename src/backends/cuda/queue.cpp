#include "backends/cuda/queue.hpp"

#include <array>

#include "backends/cuda/memory.hpp"
#include "backends/cuda/module.hpp"
#include "core/element.hpp"

namespace ferry::backend::cuda {
namespace {

class CudaEvent final : public Event {
 public:
  explicit CudaEvent(const Context& context) : context_(context) {
    check(Current(context)->create_event(&event_, 0), "creating an event");
  }
  ~CudaEvent() override { Current(context_)->destroy_event(event_); }

  bool done() const override {
    const Current api(context_);
    const Result result = api->query_event(event_);
    if (result == Result::not_ready) return false;
    check(result, "querying an event");
    return true;
  }

  void wait() const override {
    check(Current(context_)->finish_event(event_), "waiting for an event");
  }

  double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(Current(context_)->elapsed_milliseconds(&milliseconds, handle(earlier), event_),
          "timing two events");
    return milliseconds / 1e3;
  }

  static CUevent_st* handle(const Event& event) {
    return static_cast<const CudaEvent&>(event).event_;
  }

 private:
  const Context& context_;
  CUevent_st* event_ = nullptr;
};

StridedCopy::Side side(const void* host, std::size_t pitch) {
  return {.type = MemoryType::host, .host = host, .pitch = pitch};
}
StridedCopy::Side side(Span span, std::size_t pitch) {
  return {.type = MemoryType::device, .device = address(span), .pitch = pitch};
}

/// Works on a stream that someone else owns.
class StreamQueue : public Queue {
 public:
  StreamQueue(const Context& context, CUstream_st* stream) : context_(context), stream_(stream) {}

  void upload(Span to, const void* from) override {
    check(api()->upload(address(to), from, to.bytes, stream_), "an upload");
  }
  void download(void* to, Span from) override {
    check(api()->download(to, address(from), from.bytes, stream_), "a download");
  }
  void copy(Span to, Span from) override {
    check(api()->copy(address(to), address(from), to.bytes, stream_), "a copy");
  }

  void upload_rows(Span to, const void* from, const Rows& rows) override {
    if (!copy_strided(side(to, rows.to_pitch), side(from, rows.from_pitch), rows))
      Queue::upload_rows(to, from, rows);
  }
  void download_rows(void* to, Span from, const Rows& rows) override {
    if (!copy_strided(side(to, rows.to_pitch), side(from, rows.from_pitch), rows))
      Queue::download_rows(to, from, rows);
  }
  void copy_rows(Span to, Span from, const Rows& rows) override {
    if (!copy_strided(side(to, rows.to_pitch), side(from, rows.from_pitch), rows))
      Queue::copy_rows(to, from, rows);
  }

  void fill(Span to, std::span<const std::byte> pattern) override {
    const auto with = [&]<class Word>(Result (*set)(Address, Word, std::size_t, CUstream_st*)) {
      const Current current(context_);
      check(set(address(to), load<Word>(pattern.data()), to.bytes / sizeof(Word), stream_),
            "a fill");
    };
    if (pattern.size() == 1) with(driver().fill8);
    if (pattern.size() == 2) with(driver().fill16);
    if (pattern.size() == 4) with(driver().fill32);
  }

  void launch(const Kernel& kernel, const Geometry& geometry,
              std::span<const Binding> arguments) override {
    // A shared array's parameter is a 32-bit offset, which is the low half of a little-endian word.
    std::array<Address, max_arguments> words;
    std::array<void*, max_arguments> pointers;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto& [role, value, span] = arguments[i];
      words[i] = role == Parameter::Role::shared ? span.offset : address(span);
      pointers[i] = role == Parameter::Role::value ? const_cast<void*>(value) : &words[i];
    }
    const auto u32 = [](std::size_t value) { return static_cast<unsigned>(value); };
    const auto& [blocks, block, shared_bytes] = geometry;
    check(api()->launch(static_cast<const CudaKernel&>(kernel).function(), u32(blocks.x),
                        u32(blocks.y), u32(blocks.z), u32(block.x), u32(block.y), u32(block.z),
                        u32(shared_bytes), stream_, pointers.data(), nullptr),
          "a launch");
  }

  std::unique_ptr<Event> record() override {
    auto event = std::make_unique<CudaEvent>(context_);
    check(api()->record_event(CudaEvent::handle(*event), stream_), "recording an event");
    return event;
  }
  void wait_for(const Event& event) override {
    check(api()->stream_wait(stream_, CudaEvent::handle(event), 0), "ordering two queues");
  }
  void finish() override { check(api()->finish_stream(stream_), "waiting for a queue"); }
  void* native() const override { return stream_; }

 protected:
  Current api() const { return Current(context_); }

  /// Returns false if the driver refuses a pitch. It refuses any over 2 GiB and, for a copy within
  /// a device, may refuse any that it did not choose itself.
  bool copy_strided(const StridedCopy::Side& to, const StridedCopy::Side& from, const Rows& rows) {
    const StridedCopy copy{from, to, rows.width, rows.count};
    const Current current(context_);
    const Result result = current->copy_strided(&copy, stream_);
    if (result == Result::invalid_value) return false;
    check(result, "a strided copy");
    return true;
  }

  const Context& context_;
  CUstream_st* stream_;
};

class OwnedQueue final : public StreamQueue {
 public:
  // Like a stream from cudaStreamCreate, it keeps order with the legacy default stream.
  explicit OwnedQueue(const Context& context) : StreamQueue(context, nullptr) {
    check(api()->create_stream(&stream_, 0), "creating a queue");
  }
  ~OwnedQueue() override { api()->destroy_stream(stream_); }
};

}  // namespace

std::unique_ptr<Queue> create_queue(const Context& context) {
  return std::make_unique<OwnedQueue>(context);
}

std::unique_ptr<Queue> borrow_queue(const Context& context, CUstream_st* stream) {
  if (reinterpret_cast<std::uintptr_t>(stream) == 2) {
    refuse("cudaStreamPerThread is another stream on each thread, and Ferry copies on several",
           "Borrow a stream from cudaStreamCreate.");
  }
  CUctx_st* owner = nullptr;
  check(Current(context)->stream_context(stream, &owner), "looking up a stream");
  if (owner != context.handle()) refuse("the stream is not from this device's primary context");
  return std::make_unique<StreamQueue>(context, stream);
}

}  // namespace ferry::backend::cuda
