#include "backends/cuda/cuda.hpp"

#include <array>
#include <mutex>
#include <optional>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/memory.hpp"
#include "backends/cuda/module.hpp"
#include "backends/cuda/queue.hpp"
#include "core/fail.hpp"

namespace ferry::backend::cuda {
namespace {

int device_at(std::size_t index) {
  int device = 0;
  check(driver().device_at(&device, static_cast<int>(index)), "finding a device");
  return device;
}

int architecture_of(int device) {
  return attribute(device, DeviceAttribute::capability_major) * 10 +
         attribute(device, DeviceAttribute::capability_minor);
}

DeviceInfo describe(std::size_t index) {
  using enum DeviceAttribute;
  const int device = device_at(index);
  const auto read = [&](DeviceAttribute which) {
    return static_cast<std::size_t>(attribute(device, which));
  };
  std::array<char, 256> name{};
  check(driver().device_name(name.data(), name.size() - 1, device), "reading a device's name");

  DeviceInfo info;
  info.id = fmt::format("cuda:{}", index);
  info.backend = "cuda";
  info.name = name.data();
  info.driver =
      fmt::format("CUDA {}, sm_{}", format_version(driver_version()), architecture_of(device));
  info.kind = DeviceInfo::Kind::gpu;
  info.language = Language::cuda;
  info.compute_units = read(multiprocessors);
  check(driver().device_memory(&info.memory_bytes, device), "reading a device's memory size");
  info.max_allocation_bytes = info.memory_bytes;
  info.cache_bytes = read(l2_bytes);
  info.clock_hertz = 1e3 * attribute(device, clock_kilohertz);
  // Memory moves data on both edges of its clock.
  info.memory_bytes_per_second =
      2e3 * attribute(device, memory_kilohertz) * attribute(device, memory_bus_bits) / 8;
  info.unified_memory = read(integrated) != 0;
  info.max_block_threads = read(max_block_threads);
  info.max_block = {read(max_block_x), read(max_block_y), read(max_block_z)};
  info.max_blocks = {read(max_grid_x), read(max_grid_y), read(max_grid_z)};
  info.max_shared_bytes = read(max_shared_bytes_on_request);
  return info;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(std::size_t index) : info_(describe(index)), context_(device_at(index)) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return cuda::allocate(context_, bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return cuda::allocate_pinned(context_, bytes);
  }
  bool is_pinned(const void* host) const override { return cuda::is_pinned(context_, host); }
  std::unique_ptr<Queue> create_queue() override { return cuda::create_queue(context_); }

  // Waiting for the whole context avoids touching a borrowed stream, which may be destroyed by now.
  bool can_finish() const override { return true; }
  void finish() override { check(Current(context_)->finish_context(), "waiting for the device"); }

  std::string compiler_identity() override { return compiler().identity(); }
  Binary compile(const Source& source) override { return compiler().compile(source); }
  std::string digest_preprocessed(const Source& source) override {
    return compiler().digest_preprocessed(source);
  }
  std::unique_ptr<Module> load(const Binary& binary, Modules earlier) override {
    return load_module(context_, binary, earlier);
  }

  Borrowed borrow_memory(void* handle) override { return cuda::borrow_memory(context_, handle); }
  std::unique_ptr<Queue> borrow_queue(void* handle) override {
    return cuda::borrow_queue(context_, static_cast<CUstream_st*>(handle));
  }

 private:
  /// NVRTC is looked for only now, so that copies work without it. Each GPU makes its own choice.
  const Compiler& compiler() {
    const std::lock_guard lock(compiler_mutex_);
    if (!compiler_) compiler_.emplace(Gpu{architecture_of(context_.device()), driver_version()});
    return *compiler_;
  }

  DeviceInfo info_;
  Context context_;
  std::mutex compiler_mutex_;
  std::optional<Compiler> compiler_;
};

}  // namespace

Inventory list() {
  int count = 0;
  check(driver().device_count(&count), "counting devices");
  if (count == 0) ferry::fail(Error::Kind::unavailable, "the NVIDIA driver has no device");
  return describe_each("cuda", static_cast<std::size_t>(count), describe);
}

std::unique_ptr<Device> open(std::size_t index) { return std::make_unique<CudaDevice>(index); }

}  // namespace ferry::backend::cuda
