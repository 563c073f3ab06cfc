// These programs print what they observe. Beside each lies what it printed on a real GPU.
#pragma once

#include <cstdio>
#include <vector>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))
#define VALUE(expression) printf("%s = %lld\n", #expression, (long long)(expression))
#define LAUNCH(...) \
  ((__VA_ARGS__), printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())))

// Zeroed device memory that prints itself.
template <class T>
class Output {
 public:
  explicit Output(size_t count) : count_(count) {
    cudaMalloc(&data_, count * sizeof(T));
    cudaMemset(data_, 0, count * sizeof(T));
  }
  Output(const Output&) = delete;
  ~Output() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* get() const { return data_; }

  void show(const char* title) const {
    std::vector<T> values(count_);
    const cudaError_t error =
        cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    printf("%s:", title);
    if (error != cudaSuccess) printf(" %s", cudaGetErrorName(error));
    for (const T value : values) printf(T(0.5) == T(0) ? " %.0f" : " %.5g", double(value));
    printf("\n");
    cudaMemset(data_, 0, count_ * sizeof(T));
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};
