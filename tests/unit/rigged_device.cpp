#include "unit/rigged_device.hpp"

#include "backends/opencl/opencl.hpp"
#include "runtime/device_state.hpp"

namespace test {
namespace {

using namespace ferry::backend;

struct RiggedKernel final : Kernel {
  KernelLimits limits() const override {
    KernelLimits limits = real->limits();
    limits.max_block_threads = std::min(limits.max_block_threads, max_threads);
    return limits;
  }

  std::unique_ptr<Kernel> real;
  std::size_t max_threads = 0;
};

class RiggedModule final : public Module {
 public:
  RiggedModule(std::unique_ptr<Module> real, const Rigging& rigging)
      : real_(std::move(real)), rigging_(rigging) {}

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    auto kernel = std::make_unique<RiggedKernel>();
    kernel->real = real_->find(symbol);
    kernel->max_threads = rigging_.max_kernel_threads;
    return kernel->real ? std::move(kernel) : nullptr;
  }

 private:
  std::unique_ptr<Module> real_;
  const Rigging& rigging_;
};

class RiggedQueue final : public Queue {
 public:
  RiggedQueue(std::unique_ptr<Queue> real, const Rigging& rigging)
      : real_(std::move(real)), rigging_(rigging) {}

  void upload(Span to, const void* from) override {
    if (rigging_.before("upload")) real_->upload(to, from);
  }
  void download(void* to, Span from) override {
    if (rigging_.before("download")) real_->download(to, from);
    if (!rigging_.corrupt_at) return;
    real_->finish();
    const double place = *rigging_.corrupt_at * static_cast<double>(from.bytes - 1);
    static_cast<std::byte*>(to)[static_cast<std::size_t>(place)] ^= std::byte{1};
  }
  void copy(Span to, Span from) override {
    if (rigging_.before("copy")) real_->copy(to, from);
  }
  void fill(Span to, std::span<const std::byte> pattern) override {
    if (rigging_.before("fill")) real_->fill(to, pattern);
  }
  void launch(const Kernel& kernel, const Geometry& geometry,
              std::span<const Binding> arguments) override {
    if (rigging_.before("launch"))
      real_->launch(*static_cast<const RiggedKernel&>(kernel).real, geometry, arguments);
  }
  void run_on_host(const std::function<void()>& task) override {
    if (rigging_.before("host task")) real_->run_on_host(task);
  }
  std::unique_ptr<Event> record() override { return real_->record(); }
  void wait_for(const Event& event) override { real_->wait_for(event); }
  void finish() override {
    real_->finish();
    rigging_.before("finish");
  }

 private:
  std::unique_ptr<Queue> real_;
  const Rigging& rigging_;
};

class RiggedDevice final : public Device {
 public:
  RiggedDevice(std::unique_ptr<Device> real, ferry::DeviceInfo info,
               std::shared_ptr<const Rigging> rigging)
      : real_(std::move(real)), info_(std::move(info)), rigging_(std::move(rigging)) {}

  const ferry::DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return real_->allocate_pinned(bytes);
  }
  std::unique_ptr<Memory> allocate_addressable(std::size_t bytes) override {
    return real_->allocate_addressable(bytes);
  }
  std::unique_ptr<Queue> create_queue() override {
    return std::make_unique<RiggedQueue>(real_->create_queue(), *rigging_);
  }
  std::string compiler_identity() override { return real_->compiler_identity(); }
  Binary compile(const Source& source) override { return real_->compile(source); }
  std::unique_ptr<Module> load(const Binary& binary) override {
    return std::make_unique<RiggedModule>(real_->load(binary), *rigging_);
  }

 private:
  std::unique_ptr<Device> real_;
  ferry::DeviceInfo info_;
  std::shared_ptr<const Rigging> rigging_;
};

}  // namespace

ferry::Device rigged_device(std::shared_ptr<const Rigging> rigging,
                            const std::function<void(ferry::DeviceInfo&)>& edit) {
  std::unique_ptr<Device> real = opencl::open(0);
  ferry::DeviceInfo info = real->info();
  if (edit) edit(info);
  return ferry::detail::make_device(
      std::make_unique<RiggedDevice>(std::move(real), std::move(info), std::move(rigging)));
}

}  // namespace test
