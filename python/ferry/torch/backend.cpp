// The part of a CUDA device that PyTorch cannot be given from Python: its memory, and the guard
// that selects it. ferry.torch builds this against the PyTorch that is installed.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <cuda_runtime.h>
#include <torch/library.h>

#include <atomic>
#include <cstring>
#include <memory>

namespace {

constexpr int poison = 0xA5;

std::atomic<bool> allows_tensors = false;

c10::Device the_device() { return {c10::kCUDA, 0}; }

void require_the_device(c10::Device device) {
  TORCH_CHECK(device.index() <= 0, "CUDA error: invalid device ordinal: only cuda:0 is simulated");
}

/// Unlike PyTorch's own, it carves nothing out of larger blocks, so each tensor has its own bounds.
class Allocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    TORCH_CHECK(allows_tensors,
                "a tensor can be made on the simulated GPU only within ferry.torch.simulate()");
    void* data = nullptr;
    const cudaError_t error = cudaMalloc(&data, bytes);
    if (error == cudaErrorMemoryAllocation) cudaGetLastError();
    TORCH_CHECK_WITH(OutOfMemoryError, error != cudaErrorMemoryAllocation,
                     "CUDA out of memory: ", bytes, " bytes were asked for");
    TORCH_CHECK(error == cudaSuccess, "CUDA error: ", cudaGetErrorString(error));
    if (data) std::memset(data, poison, bytes);
    return {data, data, raw_deleter(), the_device()};
  }
  c10::DeleterFnPtr raw_deleter() const override {
    return [](void* data) { cudaFree(data); };
  }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
  }
};

Allocator* allocator() {
  static auto* const kept = new Allocator;
  return kept;
}

/// Poisons the CPU's new tensors too, so that torch.empty(n).cuda() is known to be unwritten.
class CpuAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    c10::DataPtr data = own_->allocate(bytes);
    if (data && allows_tensors) std::memset(data.get(), poison, bytes);
    return data;
  }
  c10::DeleterFnPtr raw_deleter() const override { return own_->raw_deleter(); }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    own_->copy_data(to, from, bytes);
  }

 private:
  c10::Allocator* own_ = c10::GetAllocator(c10::kCPU);
};

/// Kernels may use this memory of the host's.
class PinnedAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    void* data = nullptr;
    TORCH_CHECK(cudaMallocHost(&data, bytes) == cudaSuccess, "cannot pin ", bytes, " bytes");
    // The checker does not see what PyTorch writes there, and takes zeros as written.
    if (data) std::memset(data, 0, bytes);
    return {data, data, raw_deleter(), c10::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override {
    return [](void* data) { cudaFreeHost(data); };
  }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }
};

/// There is one device with one stream, so events have nothing to order.
class Guard final : public c10::impl::NoOpDeviceGuardImpl<c10::kCUDA> {
 public:
  c10::Device exchangeDevice(c10::Device device) const override {
    require_the_device(device);
    return the_device();
  }
  c10::Device getDevice() const override { return the_device(); }
  c10::Stream getStream(c10::Device) const noexcept override { return stream(); }
  c10::Stream getDefaultStream(c10::Device) const override { return stream(); }
  c10::Stream getNewStream(c10::Device, int) const override { return stream(); }
  c10::Stream exchangeStream(c10::Stream) const noexcept override { return stream(); }
  void record(void**, const c10::Stream&, c10::DeviceIndex, c10::EventFlag) const override {}
  void block(void*, const c10::Stream&) const override {}
  bool queryEvent(void*) const override { return true; }
  void synchronizeEvent(void*) const override {}
  void synchronizeDevice(c10::DeviceIndex) const override { cudaDeviceSynchronize(); }

 private:
  static c10::Stream stream() { return c10::Stream(c10::Stream::DEFAULT, the_device()); }
};

class Hooks final : public at::CUDAHooksInterface {
 public:
  void init() const override {}
  bool isBuilt() const override { return allows_tensors; }
  bool isAvailable() const override { return allows_tensors; }
  bool hasCUDA() const override { return allows_tensors; }
  c10::DeviceIndex deviceCount() const override { return allows_tensors ? 1 : 0; }
  c10::DeviceIndex getCurrentDevice() const override { return 0; }
  int getNumGPUs() const override { return allows_tensors ? 1 : 0; }
  c10::DeviceIndex current_device() const override { return 0; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  c10::Allocator* getCUDADeviceAllocator() const override { return allocator(); }
  c10::Allocator* getPinnedMemoryAllocator() const override {
    static auto* const kept = new PinnedAllocator;
    return kept;
  }
  bool isPinnedPtr(const void* data) const override {
    cudaPointerAttributes attributes{};
    return data && cudaPointerGetAttributes(&attributes, data) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
  }
  const at::Generator& getDefaultGenerator(c10::DeviceIndex) const override {
    return at::detail::getDefaultCPUGenerator();
  }
  at::Generator getNewGenerator(c10::DeviceIndex) const override {
    return at::detail::createCPUGenerator();
  }
};

at::Tensor empty(c10::IntArrayRef size, std::optional<c10::ScalarType> dtype,
                 std::optional<c10::Layout>, std::optional<c10::Device> device, std::optional<bool>,
                 std::optional<c10::MemoryFormat> format) {
  require_the_device(device.value_or(the_device()));
  return at::detail::empty_generic(size, allocator(), c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                   c10::dtype_or_default(dtype), format);
}

at::Tensor empty_strided(c10::IntArrayRef size, c10::IntArrayRef stride,
                         std::optional<c10::ScalarType> dtype, std::optional<c10::Layout>,
                         std::optional<c10::Device> device, std::optional<bool>) {
  require_the_device(device.value_or(the_device()));
  return at::detail::empty_strided_generic(size, stride, allocator(),
                                           c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                           c10::dtype_or_default(dtype));
}

/// A build for CUDA has those two already, and would warn that they are replaced.
class NoWarnings final : public c10::WarningHandler {
 public:
  void process(const c10::Warning&) override {}
};

void install() {
  c10::SetAllocator(c10::kCPU, new CpuAllocator, UINT8_MAX);
  c10::SetAllocator(c10::kCUDA, allocator(), UINT8_MAX);
  static const c10::impl::DeviceGuardImplRegistrar guard(c10::kCUDA, new Guard);

  // PyTorch has made its hooks already, and has no way to be given others. These fit in their
  // place.
  static_assert(sizeof(Hooks) == sizeof(at::CUDAHooksInterface));
  new (const_cast<at::CUDAHooksInterface*>(&at::detail::getCUDAHooks())) Hooks;

  NoWarnings handler;
  const c10::WarningUtils::WarningHandlerGuard quiet(&handler);
  static auto& library =
      *new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
}

}  // namespace

extern "C" {

void ferry_torch_allow_tensors(int allows) {
  [[maybe_unused]] static const bool is_installed = (install(), true);
  allows_tensors = allows != 0;
}

const char* ferry_torch_device_name() {
  static cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  return properties.name;
}
}
