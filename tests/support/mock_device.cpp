#include "support/mock_device.hpp"

#include <utility>

#include "runtime/device_state.hpp"

namespace test {
namespace {

using namespace ferry::backend;

/// Each object holds a share of the behavior, so its use_count() tells whether any is left.
using Shared = std::shared_ptr<const MockBehavior>;

struct MockKernel final : Kernel {
  KernelLimits limits() const override {
    behavior->before("limits");
    KernelLimits limits = real->limits();
    limits.max_block_threads = std::min(limits.max_block_threads, behavior->max_kernel_threads);
    return limits;
  }

  std::unique_ptr<Kernel> real;
  Shared behavior;
};

struct MockEvent final : Event {
  bool done() const override { return behavior->before("poll") && real->done(); }
  void wait() const override {
    real->wait();
    behavior->before("wait");
  }
  double seconds_since(const Event& earlier) const override {
    behavior->before("time");
    if (behavior->has_stopped_clock) return 0;
    return real->seconds_since(*static_cast<const MockEvent&>(earlier).real);
  }

  std::unique_ptr<Event> real;
  Shared behavior;
};

class MockModule final : public Module {
 public:
  MockModule(std::unique_ptr<Module> real, Shared behavior)
      : real_(std::move(real)), behavior_(std::move(behavior)) {}

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    behavior_->before("find");
    auto kernel = std::make_unique<MockKernel>();
    kernel->real = real_->find(symbol);
    kernel->behavior = behavior_;
    return kernel->real ? std::move(kernel) : nullptr;
  }

 private:
  std::unique_ptr<Module> real_;
  Shared behavior_;
};

class MockQueue final : public Queue {
 public:
  MockQueue(std::unique_ptr<Queue> real, Shared behavior)
      : real_(std::move(real)), behavior_(std::move(behavior)) {}

  void upload(Span to, const void* from) override {
    if (behavior_->before("upload")) real().upload(to, from);
  }
  void download(void* to, Span from) override {
    if (behavior_->finishes_early && copies_ > 4) {
      held_ = [&queue = real(), to, from] { queue.download(to, from); };
      return;
    }
    if (behavior_->before("download")) real().download(to, from);
    if (!behavior_->corrupt_at) return;
    real().finish();
    const double place = *behavior_->corrupt_at * static_cast<double>(from.bytes - 1);
    static_cast<std::byte*>(to)[static_cast<std::size_t>(place)] ^= std::byte{1};
  }
  void copy(Span to, Span from) override {
    ++copies_;
    if (behavior_->before("copy")) real().copy(to, from);
  }
  void fill(Span to, std::span<const std::byte> pattern) override {
    if (behavior_->before("fill")) real().fill(to, pattern);
  }
  void launch(const Kernel& kernel, const Geometry& geometry,
              std::span<const Binding> arguments) override {
    if (behavior_->before("launch"))
      real().launch(*static_cast<const MockKernel&>(kernel).real, geometry, arguments);
  }
  void run_on_host(const std::function<void()>& task) override {
    if (behavior_->before("host task")) real().run_on_host(task);
  }
  void* map(Span span, ferry::detail::MapFor use) override {
    return behavior_->maps && behavior_->before("map") ? real().map(span, use) : nullptr;
  }
  void unmap(Span span, void* mapped) override {
    real().unmap(span, mapped);
    behavior_->before("unmap");
  }
  std::unique_ptr<Event> record() override {
    behavior_->before("record");
    auto event = std::make_unique<MockEvent>();
    const bool flushes = held_ && !is_flushed_;
    if (flushes) is_flushed_ = true;
    event->real = (flushes ? *real_ : real()).record();
    event->behavior = behavior_;
    return event;
  }
  void wait_for(const Event& event) override {
    if (behavior_->before("wait for")) real().wait_for(*static_cast<const MockEvent&>(event).real);
  }
  void finish() override {
    if (!is_flushed_) real().finish();
    behavior_->before("finish");
  }

 private:
  /// The real queue, once it has the download that was held back.
  Queue& real() {
    if (held_) {
      std::exchange(held_, nullptr)();
      is_flushed_ = false;
    }
    return *real_;
  }

  std::unique_ptr<Queue> real_;
  Shared behavior_;
  // Only a download behind many copies is held back. Staged transfers, which use a queue from
  // several threads at once, thus never write these two.
  std::function<void()> held_;
  bool is_flushed_ = false;
  std::atomic<int> copies_ = 0;
};

class MockDevice final : public Device {
 public:
  MockDevice(std::unique_ptr<Device> real, ferry::DeviceInfo info,
             std::shared_ptr<const MockBehavior> behavior)
      : real_(std::move(real)), info_(std::move(info)), behavior_(std::move(behavior)) {}

  const ferry::DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    behavior_->before("allocate");
    return real_->allocate(bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    behavior_->before("pin");
    return real_->allocate_pinned(bytes);
  }
  std::unique_ptr<Memory> allocate_addressable(std::size_t bytes) override {
    behavior_->before("allocate addressable");
    return real_->allocate_addressable(bytes);
  }
  std::optional<Borrowed> wrap(void* host, std::size_t bytes, bool writable) override {
    if (!behavior_->maps || !behavior_->before("wrap")) return {};
    return real_->wrap(host, bytes, writable);
  }
  std::unique_ptr<Queue> create_queue() override {
    behavior_->before("create queue");
    return std::make_unique<MockQueue>(real_->create_queue(), behavior_);
  }
  std::string digest_preprocessed(const Source& source) override {
    return real_->digest_preprocessed(source);
  }
  std::string compiler_identity() override { return real_->compiler_identity(); }
  Binary compile(const Source& source) override {
    behavior_->before("compile");
    return real_->compile(source);
  }
  std::unique_ptr<Module> load(const Binary& binary, Modules /*earlier*/) override {
    behavior_->before("load");
    return std::make_unique<MockModule>(real_->load(binary, {}), behavior_);
  }

 private:
  std::unique_ptr<Device> real_;
  ferry::DeviceInfo info_;
  Shared behavior_;
};

}  // namespace

ferry::Device mock_device(std::shared_ptr<const MockBehavior> behavior,
                          const std::function<void(ferry::DeviceInfo&)>& edit,
                          std::unique_ptr<Device> (*open)(std::size_t)) {
  std::unique_ptr<Device> real = open(0);
  ferry::DeviceInfo info = real->info();
  if (edit) edit(info);
  return ferry::detail::make_device(
      std::make_unique<MockDevice>(std::move(real), std::move(info), std::move(behavior)));
}

}  // namespace test
