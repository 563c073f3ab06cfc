#include "backends/opencl/context.hpp"

#include <array>

#include "core/fail.hpp"

namespace ferry::backend::opencl {
namespace {

// PoCL (seen in 3.1 and 5.0) aborts when grids of one kernel with different widths overlap, since
// it mixes up their reference counts. A launch there takes every core, so running them in turn is
// cheap.
bool needs_chained_launches(cl_device_id device) {
  return platform_text(device, CL_PLATFORM_NAME) == "Portable Computing Language";
}

}  // namespace

bool has_svm(cl_device_id device) {
  const auto get = api().clGetDeviceInfo;
  cl_device_svm_capabilities svm = 0;  // A device of version 1.2 refuses the query.
  get(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, nullptr);
  return (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0 && api().clSVMAlloc &&
         query<cl_uint>(get, device, CL_DEVICE_ADDRESS_BITS) == 64 &&
         environment("FERRY_OPENCL_SVM") != "0";
}

Context::Context(Owned<cl_context> handle, cl_device_id device)
    : handle_(std::move(handle)),
      device_(device),
      is_unified_(query<cl_bool>(api().clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) ==
                  CL_TRUE),
      has_svm_(opencl::has_svm(device)),
      service_queue_(create_queue()),
      has_clock_(clock_runs()),
      chains_launches_(needs_chained_launches(device)) {}

Owned<cl_command_queue> Context::create_queue() const {
  return create("creating a queue", api().clCreateCommandQueue, handle(), device_,
                cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
}

Owned<cl_mem> Context::create_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const {
  return create("allocating " + format_bytes(bytes), api().clCreateBuffer, handle(), flags, bytes,
                host);
}

void Context::launch(cl_command_queue queue, cl_kernel kernel, const Geometry& geometry) const {
  const auto& [blocks, block, shared_bytes] = geometry;
  const std::array local{block.x, block.y, block.z};
  const std::array global{blocks.x * block.x, blocks.y * block.y, blocks.z * block.z};
  const cl_uint axes = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
  const auto enqueue = [&](cl_event after, cl_event* done) {
    check_call(
        api().clEnqueueNDRangeKernel(queue, kernel, axes, nullptr, global.data(), local.data(),
                                     after ? 1 : 0, after ? &after : nullptr, done),
        "a launch");
  };
  if (!chains_launches_) return enqueue(nullptr, nullptr);

  const std::lock_guard lock(chain_mutex_);
  cl_event done = nullptr;
  Owned<cl_event>& last =
      last_launch_by_kernel_[query_text(api().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)];
  enqueue(last.get(), &done);
  last.reset(done);
}

void Context::check_call(cl_int status, std::string_view doing) const {
  if (status == CL_SUCCESS) return;
  if (!still_works()) check_wait(status);
  fail(status, doing);
}

void Context::check_wait(cl_int status) const {
  if (status == CL_SUCCESS) return;
  throw Error({.kind = Error::Kind::fault,
               .problem = "work on the device failed",
               .advice = "Check the kernel's indices against its buffers' sizes.",
               .code = status_name(status),
               .device_lost = !still_works()});
}

// OpenCL has no status for a lost device, and drivers differ: the way to know is to try it.
bool Context::still_works() const {
  try {
    const Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE, sizeof(int));
    int value = 0;
    return api().clEnqueueReadBuffer(service_queue(), buffer.get(), CL_TRUE, 0, sizeof value,
                                     &value, 0, nullptr, nullptr) == CL_SUCCESS;
  } catch (const Error&) {
    return false;
  }
}

// A driver may answer every question about time with a placeholder: Rusticl 22.3 says that each
// command ended at 3 ns. No clock that runs reads so little once a device has opened.
bool Context::clock_runs() const {
  constexpr cl_ulong least_nanoseconds = 1000;
  // A marker may take its time from the command before it, so there has to be one.
  const Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE, sizeof(int));
  static constexpr int zero = 0;
  cl_event marker = nullptr;
  constexpr std::string_view doing = "trying the device's clock";
  check(api().clEnqueueWriteBuffer(service_queue(), buffer.get(), CL_FALSE, 0, sizeof zero, &zero,
                                   0, nullptr, nullptr),
        doing);
  check(api().clEnqueueMarkerWithWaitList(service_queue(), 0, nullptr, &marker), doing);
  const Owned<cl_event> owner(marker);
  check(finish(service_queue()), doing);
  cl_ulong end = 0;  // This stays 0 if the driver refuses the query.
  api().clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  return end >= least_nanoseconds;
}

}  // namespace ferry::backend::opencl
