#include "runtime/races/bus.hpp"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <thread>

#include "core/host.hpp"
#include "runtime/device_state.hpp"

namespace test {
namespace {

using namespace ferry::backend;
using Before = std::function<void(std::string_view)>;

struct BusMemory final : Memory {
  explicit BusMemory(std::size_t bytes) : block(ferry::make_host_block(bytes)) {}
  void* native() const override { return block.get(); }

  std::shared_ptr<std::byte> block;
};

/// It keeps the memory for as long as queued work needs it.
std::shared_ptr<std::byte> bytes_of(Span span) {
  const auto& block = static_cast<const BusMemory*>(span.memory)->block;
  return {block, block.get() + span.offset};
}

struct BusEvent final : Event {
  bool done() const override {
    return reached.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  void wait() const override { reached.wait(); }
  double seconds_since(const Event&) const override { return 0; }

  std::shared_future<void> reached;
};

class BusQueue final : public Queue {
 public:
  explicit BusQueue(const Before& before) : before_(before) {}
  ~BusQueue() override { post(nullptr); }

  void upload(Span to, const void* from) override {
    before_("upload");
    post([=, device = bytes_of(to)] { std::memcpy(device.get(), from, to.bytes); });
  }
  void download(void* to, Span from) override {
    before_("download");
    post([=, device = bytes_of(from)] { std::memcpy(to, device.get(), from.bytes); });
  }
  void copy(Span to, Span from) override {
    post([=, a = bytes_of(to), b = bytes_of(from)] { std::memcpy(a.get(), b.get(), to.bytes); });
  }
  void fill(Span to, std::span<const std::byte> pattern) override {
    post([=, device = bytes_of(to), kept = std::vector(pattern.begin(), pattern.end())] {
      for (std::size_t i = 0; i < to.bytes; ++i) device.get()[i] = kept[i % kept.size()];
    });
  }

  std::unique_ptr<Event> record() override {
    before_("record");
    auto event = std::make_unique<BusEvent>();
    event->reached = mark();
    return event;
  }
  void wait_for(const Event& event) override {
    post([reached = static_cast<const BusEvent&>(event).reached] { reached.wait(); });
  }
  void finish() override { mark().wait(); }

 private:
  std::shared_future<void> mark() {
    const auto promise = std::make_shared<std::promise<void>>();
    std::shared_future<void> reached = promise->get_future();
    post([promise] { promise->set_value(); });
    return reached;
  }

  /// No work ends the thread.
  void post(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    work_.push_back(std::move(work));
    posted_.notify_one();
  }

  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !work_.empty(); });
    std::function<void()> work = std::move(work_.front());
    work_.pop_front();
    return work;
  }

  const Before& before_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> work_;
  std::jthread thread_{[this] {
    while (const std::function<void()> work = take()) work();
  }};
};

class BusDevice final : public Device {
 public:
  explicit BusDevice(Before before) : before_(std::move(before)) {
    info_.id = "bus";
    info_.memory_bytes = info_.max_allocation_bytes = std::size_t{1} << 32;
  }

  const ferry::DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    before_("allocate");
    return std::make_unique<BusMemory>(bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    before_("pin");
    return std::make_unique<BusMemory>(bytes);
  }
  std::unique_ptr<Queue> create_queue() override { return std::make_unique<BusQueue>(before_); }

 private:
  Before before_;
  ferry::DeviceInfo info_;
};

}  // namespace

ferry::Device bus_device(Before before) {
  return ferry::detail::make_device(std::make_unique<BusDevice>(std::move(before)));
}

}  // namespace test
