#pragma once

#include <map>
#include <mutex>

#include "backends/backend.hpp"
#include "backends/opencl/api.hpp"

namespace ferry::backend::opencl {

/// Whether Ferry shares virtual memory with the device, so that its kernels can follow pointers.
bool has_svm(cl_device_id device);

/// An OpenCL device with its context, which every other object of this backend needs.
class Context : public Object {
 public:
  Context(Owned<cl_context> handle, cl_device_id device);

  cl_context handle() const { return handle_.get(); }
  cl_device_id device() const { return device_; }
  bool is_unified() const { return is_unified_; }
  bool has_svm() const { return has_svm_; }
  /// Whether the driver gives markers their true times.
  bool has_clock() const { return has_clock_; }

  Owned<cl_command_queue> create_queue() const;
  Owned<cl_mem> create_buffer(cl_mem_flags flags, std::size_t bytes, void* host = nullptr) const;
  /// For housekeeping, which should not wait behind the user's work.
  cl_command_queue service_queue() const { return service_queue_.get(); }

  void launch(cl_command_queue queue, cl_kernel kernel, const Geometry& geometry) const;

  /// Like check(), but the error is a fault if the device no longer works.
  void check_call(cl_int status, std::string_view doing) const;
  /// Checks the status of a wait. Any failure there comes from queued work, so it is always a
  /// fault.
  void check_wait(cl_int status) const;

 private:
  bool still_works() const;
  bool clock_runs() const;

  Owned<cl_context> handle_;
  cl_device_id device_;
  bool is_unified_;
  bool has_svm_;
  Owned<cl_command_queue> service_queue_;
  bool has_clock_;

  bool chains_launches_;
  mutable std::mutex chain_mutex_;
  mutable std::map<std::string, Owned<cl_event>> last_launch_by_kernel_;
};

}  // namespace ferry::backend::opencl
