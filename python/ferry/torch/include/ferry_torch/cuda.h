// Stands in for those of PyTorch's headers that need its CUDA libraries. There is one device, and
// each of its streams is CUDA's default one.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Device.h>
#include <c10/core/Stream.h>
#include <c10/util/Exception.h>
#include <cuda_runtime.h>

#include <optional>

#define C10_CUDA_API
#define C10_CUDA_EXPORT
#define C10_CUDA_IMPORT
#define C10_COMPILE_TIME_MAX_GPUS 16

#define C10_CUDA_CHECK(call) ::c10::cuda::require_success(call)
#define C10_CUDA_CHECK_WARN(call) static_cast<void>(call)
#define C10_CUDA_ERROR_HANDLED(call) call
#define C10_CUDA_IGNORE_ERROR(call) static_cast<void>((call), cudaGetLastError())
#define C10_CUDA_CLEAR_ERROR() static_cast<void>(cudaGetLastError())
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define AT_CUDA_CHECK(call) C10_CUDA_CHECK(call)

namespace c10::cuda {

inline void require_success(cudaError_t error) {
  if (error != cudaSuccess) cudaGetLastError();
  TORCH_CHECK(error == cudaSuccess, "CUDA error: ", cudaGetErrorString(error));
}

inline Device the_device() { return {kCUDA, 0}; }
inline DeviceIndex device_count() noexcept { return 1; }
inline DeviceIndex current_device() { return 0; }
inline void set_device(DeviceIndex index) { C10_CUDA_CHECK(cudaSetDevice(index)); }
inline void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }

inline cudaError_t GetDevice(DeviceIndex* index) {
  *index = 0;
  return cudaSuccess;
}
inline cudaError_t SetDevice(DeviceIndex index) { return cudaSetDevice(index); }

class CUDAStream {
 public:
  explicit CUDAStream(Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device_type() == kCUDA);
  }

  cudaStream_t stream() const { return nullptr; }
  operator cudaStream_t() const { return stream(); }
  Stream unwrap() const { return stream_; }
  operator Stream() const { return stream_; }
  bool operator==(const CUDAStream& other) const { return stream_ == other.stream_; }

  Device device() const { return stream_.device(); }
  DeviceIndex device_index() const { return stream_.device_index(); }
  DeviceType device_type() const { return kCUDA; }
  StreamId id() const { return stream_.id(); }
  bool query() const { return cudaStreamQuery(stream()) == cudaSuccess; }
  void synchronize() const { C10_CUDA_CHECK(cudaStreamSynchronize(stream())); }

 private:
  Stream stream_;
};

inline CUDAStream getDefaultCUDAStream(DeviceIndex = -1) {
  return CUDAStream(Stream(Stream::DEFAULT, the_device()));
}
inline CUDAStream getCurrentCUDAStream(DeviceIndex = -1) { return getDefaultCUDAStream(); }
inline CUDAStream getStreamFromPool(int /*priority*/ = 0, DeviceIndex = -1) {
  return getDefaultCUDAStream();
}
inline void setCurrentCUDAStream(CUDAStream) {}

class CUDAGuard {
 public:
  explicit CUDAGuard(DeviceIndex index) { set_index(index); }
  explicit CUDAGuard(Device device) { set_device(device); }
  CUDAGuard(const CUDAGuard&) = delete;
  CUDAGuard& operator=(const CUDAGuard&) = delete;

  void set_index(DeviceIndex index) {
    TORCH_CHECK(index <= 0, "CUDA error: invalid device ordinal");
  }
  void set_device(Device device) {
    TORCH_CHECK(device.is_cuda(), "a CUDAGuard takes a CUDA device, and got ", device);
    set_index(device.index());
  }
  void reset_device(Device device) { set_device(device); }
  Device original_device() const { return the_device(); }
  Device current_device() const { return the_device(); }
};

class OptionalCUDAGuard : public CUDAGuard {
 public:
  OptionalCUDAGuard() : CUDAGuard(0) {}
  explicit OptionalCUDAGuard(std::optional<Device> device)
      : CUDAGuard(device.value_or(the_device())) {}
  explicit OptionalCUDAGuard(std::optional<DeviceIndex> index) : CUDAGuard(index.value_or(0)) {}
};

class CUDAStreamGuard {
 public:
  explicit CUDAStreamGuard(Stream) {}
  void reset_stream(Stream) {}
  CUDAStream original_stream() const { return getDefaultCUDAStream(); }
  CUDAStream current_stream() const { return getDefaultCUDAStream(); }
};

class OptionalCUDAStreamGuard {
 public:
  explicit OptionalCUDAStreamGuard(std::optional<Stream> = {}) {}
  explicit OptionalCUDAStreamGuard(Stream) {}
};

namespace CUDACachingAllocator {

inline Allocator* get() { return GetAllocator(kCUDA); }
inline void* raw_alloc(std::size_t bytes) { return get()->raw_allocate(bytes); }
inline void raw_delete(void* data) { get()->raw_deallocate(data); }
inline void recordStream(const DataPtr&, CUDAStream) {}
inline void emptyCache() {}

}  // namespace CUDACachingAllocator
}  // namespace c10::cuda

namespace at::cuda {
using namespace c10::cuda;
}
