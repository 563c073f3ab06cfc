#pragma once

#include <vector>

struct Unset {
  size_t count;
};

// Device memory, for the cases whose fault is not in an allocation or a copy.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(Unset unset) : count_(unset.count) {
    cudaMalloc(&data_, count_ * sizeof(T));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(Unset{values.size()}) {
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
    // The copy may still be under way, and a non-blocking stream would not wait for it.
    cudaStreamSynchronize(nullptr);
  }
  explicit DeviceArray(size_t count, T value = T()) : DeviceArray(std::vector<T>(count, value)) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* get() const { return data_; }

  std::vector<T> download() const {
    std::vector<T> values(count_);
    cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }
  T at(size_t index) const { return download().at(index); }

 private:
  T* data_ = nullptr;
  size_t count_;
};

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
