#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/driver.hpp"

namespace ferry::backend::cuda {

/// A device's primary context: the one that the CUDA runtime, and so most libraries, use too.
class Context : public Object {
 public:
  explicit Context(int device) : device_(device) {
    check(api_.retain_primary_context(&handle_, device), "opening the device");
  }
  ~Context() override { api_.release_primary_context(device_); }

  const Driver& api() const { return api_; }
  int device() const { return device_; }
  CUctx_st* handle() const { return handle_; }

 private:
  const Driver& api_ = driver();
  int device_;
  CUctx_st* handle_ = nullptr;
};

/// Makes a context current for a scope, then gives the thread its own back. It never throws, so
/// destructors can use it: if it fails, so does the call that it guards.
class Current {
 public:
  explicit Current(const Context& context) : api_(context.api()) {
    CUctx_st* current = nullptr;
    api_.current_context(&current);
    pushed_ = current != context.handle() && api_.push_context(context.handle()) == Result::success;
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    CUctx_st* popped = nullptr;
    if (pushed_) api_.pop_context(&popped);
  }

  /// Lets a temporary guard one call: Current(context)->free(address).
  const Driver* operator->() const { return &api_; }

 private:
  const Driver& api_;
  bool pushed_;
};

}  // namespace ferry::backend::cuda
