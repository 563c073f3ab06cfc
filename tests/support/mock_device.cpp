#include "unit/rigged_device.hpp"

#include <utility>

#include "runtime/device_state.hpp"

namespace test {
namespace {

using namespace ferry::backend;

/// Each object holds a share of the rigging, so its use_count() tells whether any is left.
using Shared = std::shared_ptr<const Rigging>;

struct RiggedKernel final : Kernel {
  KernelLimits limits() const override {
    rigging->before("limits");
    KernelLimits limits = real->limits();
    limits.max_block_threads = std::min(limits.max_block_threads, rigging->max_kernel_threads);
    return limits;
  }

  std::unique_ptr<Kernel> real;
  Shared rigging;
};

struct RiggedEvent final : Event {
  bool done() const override { return rigging->before("poll") && real->done(); }
  void wait() const override {
    real->wait();
    rigging->before("wait");
  }
  double seconds_since(const Event& earlier) const override {
    rigging->before("time");
    if (rigging->has_stopped_clock) return 0;
    return real->seconds_since(*static_cast<const RiggedEvent&>(earlier).real);
  }

  std::unique_ptr<Event> real;
  Shared rigging;
};

class RiggedModule final : public Module {
 public:
  RiggedModule(std::unique_ptr<Module> real, Shared rigging)
      : real_(std::move(real)), rigging_(std::move(rigging)) {}

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    rigging_->before("find");
    auto kernel = std::make_unique<RiggedKernel>();
    kernel->real = real_->find(symbol);
    kernel->rigging = rigging_;
    return kernel->real ? std::move(kernel) : nullptr;
  }

 private:
  std::unique_ptr<Module> real_;
  Shared rigging_;
};

class RiggedQueue final : public Queue {
 public:
  RiggedQueue(std::unique_ptr<Queue> real, Shared rigging)
      : real_(std::move(real)), rigging_(std::move(rigging)) {}

  void upload(Span to, const void* from) override {
    if (rigging_->before("upload")) real().upload(to, from);
  }
  void download(void* to, Span from) override {
    if (rigging_->finishes_early && copies_ > 4) {
      held_ = [&queue = real(), to, from] { queue.download(to, from); };
      return;
    }
    if (rigging_->before("download")) real().download(to, from);
    if (!rigging_->corrupt_at) return;
    real().finish();
    const double place = *rigging_->corrupt_at * static_cast<double>(from.bytes - 1);
    static_cast<std::byte*>(to)[static_cast<std::size_t>(place)] ^= std::byte{1};
  }
  void copy(Span to, Span from) override {
    ++copies_;
    if (rigging_->before("copy")) real().copy(to, from);
  }
  void fill(Span to, std::span<const std::byte> pattern) override {
    if (rigging_->before("fill")) real().fill(to, pattern);
  }
  void launch(const Kernel& kernel, const Geometry& geometry,
              std::span<const Binding> arguments) override {
    if (rigging_->before("launch"))
      real().launch(*static_cast<const RiggedKernel&>(kernel).real, geometry, arguments);
  }
  void run_on_host(const std::function<void()>& task) override {
    if (rigging_->before("host task")) real().run_on_host(task);
  }
  void* map(Span span, ferry::detail::MapFor use) override {
    return rigging_->maps && rigging_->before("map") ? real().map(span, use) : nullptr;
  }
  void unmap(Span span, void* mapped) override {
    real().unmap(span, mapped);
    rigging_->before("unmap");
  }
  std::unique_ptr<Event> record() override {
    rigging_->before("record");
    auto event = std::make_unique<RiggedEvent>();
    const bool flushes = held_ && !is_flushed_;
    if (flushes) is_flushed_ = true;
    event->real = (flushes ? *real_ : real()).record();
    event->rigging = rigging_;
    return event;
  }
  void wait_for(const Event& event) override {
    if (rigging_->before("wait for")) real().wait_for(*static_cast<const RiggedEvent&>(event).real);
  }
  void finish() override {
    if (!is_flushed_) real().finish();
    rigging_->before("finish");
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
  Shared rigging_;
  // Only a download behind many copies is held back. Staged transfers, which use a queue from
  // several threads at once, thus never write these two.
  std::function<void()> held_;
  bool is_flushed_ = false;
  std::atomic<int> copies_ = 0;
};

class RiggedDevice final : public Device {
 public:
  RiggedDevice(std::unique_ptr<Device> real, ferry::DeviceInfo info,
               std::shared_ptr<const Rigging> rigging)
      : real_(std::move(real)), info_(std::move(info)), rigging_(std::move(rigging)) {}

  const ferry::DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    rigging_->before("allocate");
    return real_->allocate(bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    rigging_->before("pin");
    return real_->allocate_pinned(bytes);
  }
  std::unique_ptr<Memory> allocate_addressable(std::size_t bytes) override {
    rigging_->before("allocate addressable");
    return real_->allocate_addressable(bytes);
  }
  std::optional<Borrowed> wrap(void* host, std::size_t bytes, bool writable) override {
    if (!rigging_->maps || !rigging_->before("wrap")) return {};
    return real_->wrap(host, bytes, writable);
  }
  std::unique_ptr<Queue> create_queue() override {
    rigging_->before("create queue");
    return std::make_unique<RiggedQueue>(real_->create_queue(), rigging_);
  }
  std::string digest_preprocessed(const Source& source) override {
    return real_->digest_preprocessed(source);
  }
  std::string compiler_identity() override { return real_->compiler_identity(); }
  Binary compile(const Source& source) override {
    rigging_->before("compile");
    return real_->compile(source);
  }
  std::unique_ptr<Module> load(const Binary& binary) override {
    rigging_->before("load");
    return std::make_unique<RiggedModule>(real_->load(binary), rigging_);
  }

 private:
  std::unique_ptr<Device> real_;
  ferry::DeviceInfo info_;
  Shared rigging_;
};

}  // namespace

ferry::Device rigged_device(std::shared_ptr<const Rigging> rigging,
                            const std::function<void(ferry::DeviceInfo&)>& edit,
                            std::unique_ptr<Device> (*open)(std::size_t)) {
  std::unique_ptr<Device> real = open(0);
  ferry::DeviceInfo info = real->info();
  if (edit) edit(info);
  return ferry::detail::make_device(
      std::make_unique<RiggedDevice>(std::move(real), std::move(info), std::move(rigging)));
}

}  // namespace test
