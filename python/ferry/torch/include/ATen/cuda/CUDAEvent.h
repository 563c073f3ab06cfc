// Stands in for PyTorch's header of this name, which needs its CUDA libraries.
#pragma once

#include <ATen/cuda/CUDAContext.h>

#include <memory>

namespace at::cuda {

class CUDAEvent {
 public:
  explicit CUDAEvent(unsigned flags = cudaEventDisableTiming) : flags_(flags) {}

  bool isCreated() const { return event_ != nullptr; }
  cudaEvent_t event() const { return event_.get(); }
  operator cudaEvent_t() const { return event(); }

  void record(const CUDAStream& stream = getCurrentCUDAStream()) {
    if (cudaEvent_t made = nullptr; !event_) {
      AT_CUDA_CHECK(cudaEventCreateWithFlags(&made, flags_));
      event_.reset(made, cudaEventDestroy);
    }
    AT_CUDA_CHECK(cudaEventRecord(event(), stream));
  }
  void block(const CUDAStream& stream) {
    if (event_) AT_CUDA_CHECK(cudaStreamWaitEvent(stream, event(), 0));
  }
  bool query() const { return !event_ || cudaEventQuery(event()) == cudaSuccess; }
  void synchronize() const {
    if (event_) AT_CUDA_CHECK(cudaEventSynchronize(event()));
  }
  float elapsed_time(const CUDAEvent& end) const {
    float milliseconds = 0;
    AT_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, event(), end.event()));
    return milliseconds;
  }

 private:
  unsigned flags_;
  std::shared_ptr<CUevent_st> event_;
};

}  // namespace at::cuda
