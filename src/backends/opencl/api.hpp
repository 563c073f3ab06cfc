#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/text.hpp"

namespace ferry::backend::opencl {

// All of these are in OpenCL 1.2.
#define FERRY_OPENCL_FUNCTIONS(X)             \
  X(clGetPlatformIDs)                         \
  X(clGetPlatformInfo)                        \
  X(clGetDeviceIDs)                           \
  X(clGetDeviceInfo)                          \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clCreateContext)                          \
  X(clGetContextInfo)                         \
  X(clRetainContext)                          \
  X(clReleaseContext)                         \
  X(clCreateCommandQueue)                     \
  X(clGetCommandQueueInfo)                    \
  X(clRetainCommandQueue)                     \
  X(clReleaseCommandQueue)                    \
  X(clCreateBuffer)                           \
  X(clCreateSubBuffer)                        \
  X(clGetMemObjectInfo)                       \
  X(clRetainMemObject)                        \
  X(clReleaseMemObject)                       \
  X(clCreateProgramWithSource)                \
  X(clCreateProgramWithBinary)                \
  X(clBuildProgram)                           \
  X(clGetProgramInfo)                         \
  X(clGetProgramBuildInfo)                    \
  X(clReleaseProgram)                         \
  X(clCreateKernel)                           \
  X(clGetKernelInfo)                          \
  X(clGetKernelArgInfo)                       \
  X(clGetKernelWorkGroupInfo)                 \
  X(clSetKernelArg)                           \
  X(clReleaseKernel)                          \
  X(clEnqueueWriteBuffer)                     \
  X(clEnqueueReadBuffer)                      \
  X(clEnqueueCopyBuffer)                      \
  X(clEnqueueWriteBufferRect)                 \
  X(clEnqueueReadBufferRect)                  \
  X(clEnqueueCopyBufferRect)                  \
  X(clEnqueueFillBuffer)                      \
  X(clEnqueueMapBuffer)                       \
  X(clEnqueueUnmapMemObject)                  \
  X(clEnqueueMigrateMemObjects)               \
  X(clEnqueueNDRangeKernel)                   \
  X(clEnqueueMarkerWithWaitList)              \
  X(clEnqueueBarrierWithWaitList)             \
  X(clWaitForEvents)                          \
  X(clGetEventInfo)                           \
  X(clGetEventProfilingInfo)                  \
  X(clSetEventCallback)                       \
  X(clReleaseEvent)                           \
  X(clFlush)                                  \
  X(clFinish)

// These came with 2.0, and are null in an older library.
#define FERRY_OPENCL_SVM_FUNCTIONS(X) X(clSVMAlloc) X(clSVMFree) X(clSetKernelArgSVMPointer)

struct Api {
#define FERRY_DECLARE(name) decltype(::name)* name;  // NOLINT(bugprone-macro-parentheses)
  FERRY_OPENCL_FUNCTIONS(FERRY_DECLARE)
  FERRY_OPENCL_SVM_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

/// Loaded on first use. Throws the reason if there is no OpenCL library.
const Api& api();

/// "CL_OUT_OF_RESOURCES"
std::string status_name(cl_int status);

/// Throws an Error that says "`doing` failed".
[[noreturn]] void fail(cl_int status, std::string_view doing);

inline void check(cl_int status, std::string_view doing) {
  if (status != CL_SUCCESS) fail(status, doing);
}

struct Release {
  void operator()(cl_context context) const { api().clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { api().clReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { api().clReleaseMemObject(memory); }
  void operator()(cl_program program) const { api().clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
  void operator()(cl_event event) const { api().clReleaseEvent(event); }
};

/// One reference to an object. The driver keeps the object for as long as queued work uses it.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a clCreate function, whose last parameter takes the status.
template <class Handle, class... Parameters>
Owned<Handle> create(std::string_view doing, Handle (*function)(Parameters...), auto... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> object(function(arguments..., &status));
  check(status, doing);
  return object;
}

/// The headers' constants are ints, and the parameters that take them are not.
inline cl_uint as_argument(int constant) { return static_cast<cl_uint>(constant); }
auto as_argument(auto value) { return value; }

// These call a clGet...Info function, whose last three parameters take the answer.

template <class T, class... Parameters>
T query(cl_int (*function)(Parameters...), auto... what) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  check(function(as_argument(what)..., sizeof value, &value, nullptr), "a query");
  return value;
}

template <class T, class... Parameters>
std::vector<T> query_list(cl_int (*function)(Parameters...), auto... what) {
  std::size_t bytes = 0;
  check(function(as_argument(what)..., 0, nullptr, &bytes), "a query");
  std::vector<T> values(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression): as above.
  if (bytes != 0) check(function(as_argument(what)..., bytes, values.data(), nullptr), "a query");
  return values;
}

template <class... Parameters>
std::string query_text(cl_int (*function)(Parameters...), auto... what) {
  const std::vector<char> text = query_list<char>(function, what...);
  return trim({text.data(), text.size()});
}

/// Like clFinish, but it is sure to wait for all that was queued.
cl_int finish(cl_command_queue queue);

inline std::string platform_text(cl_device_id device, cl_platform_info fact) {
  auto* const platform = query<cl_platform_id>(api().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return query_text(api().clGetPlatformInfo, platform, fact);
}

}  // namespace ferry::backend::opencl
