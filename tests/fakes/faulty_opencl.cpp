// An OpenCL library with faults that real drivers have. It is a layer over the system's CPU device,
// and whatever it does not define comes from the real loader.
//
//   - clFinish does not wait, and every command has the same times, much as in Rusticl 22.3.
//   - The first two devices fail their queries, so the one that works is opencl:2.
//   - A launch fails if two of its buffer objects overlap. OpenCL leaves that undefined once either
//     is written.
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#define REAL(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

namespace {

// Their addresses are the handles of a device that answers nothing, and of one that fails later.
char mute_device;
char failing_device;

bool is(cl_device_id device, char& broken) { return static_cast<void*>(device) == &broken; }

/// The bytes that a buffer object stands for.
struct Extent {
  cl_mem whole;
  std::size_t begin;
  std::size_t end;
};

std::mutex mutex;
std::map<cl_mem, Extent> extents;
std::map<cl_kernel, std::map<cl_uint, cl_mem>> buffer_arguments;

cl_mem note(cl_mem object, const Extent& extent) {
  const std::lock_guard lock(mutex);
  if (object) extents[object] = extent;
  return object;
}

bool has_overlapping_arguments(cl_kernel kernel) {
  const std::lock_guard lock(mutex);
  const std::map<cl_uint, cl_mem> arguments = std::move(buffer_arguments[kernel]);
  buffer_arguments.erase(kernel);  // Ferry sets them all for each launch.
  for (const auto& [i, first] : arguments) {
    for (const auto& [j, second] : arguments) {
      const Extent& a = extents.at(first);
      const Extent& b = extents.at(second);
      if (first != second && a.whole == b.whole && a.begin < b.end && b.begin < a.end) return true;
    }
  }
  return false;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

cl_int clFinish(cl_command_queue queue) { return REAL(clFlush)(queue); }

cl_int clGetEventProfilingInfo(cl_event, cl_profiling_info, std::size_t, void* to, std::size_t*) {
  *static_cast<cl_ulong*>(to) = 3;
  return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  std::array all{reinterpret_cast<cl_device_id>(&mute_device),
                 reinterpret_cast<cl_device_id>(&failing_device), cl_device_id{}};
  const cl_int status = REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &all.back(), nullptr);
  if (status != CL_SUCCESS || (type & CL_DEVICE_TYPE_CPU) == 0) return CL_DEVICE_NOT_FOUND;
  if (devices) std::copy_n(all.begin(), std::min<std::size_t>(room, all.size()), devices);
  if (count) *count = all.size();
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, std::size_t room, void* to,
                       std::size_t* size) {
  if (is(device, mute_device)) return CL_INVALID_DEVICE;
  if (!is(device, failing_device)) return REAL(clGetDeviceInfo)(device, what, room, to, size);
  if (what == CL_DEVICE_AVAILABLE) *static_cast<cl_bool*>(to) = CL_TRUE;
  if (what == CL_DEVICE_VERSION && size) *size = 0;
  return what == CL_DEVICE_AVAILABLE || what == CL_DEVICE_VERSION ? CL_SUCCESS
                                                                  : CL_OUT_OF_RESOURCES;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                      cl_int* status) {
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
  return note(buffer, {buffer, 0, bytes});
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  const auto [origin, bytes] = *static_cast<const cl_buffer_region*>(region);
  return note(REAL(clCreateSubBuffer)(buffer, flags, type, region, status),
              {buffer, origin, origin + bytes});
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
  if (value && bytes == sizeof(cl_mem)) {
    cl_mem object = *static_cast<const cl_mem*>(value);
    const std::lock_guard lock(mutex);
    if (extents.contains(object)) buffer_arguments[kernel][index] = object;
  }
  return REAL(clSetKernelArg)(kernel, index, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint waits, const cl_event* after,
                              cl_event* done) {
  if (has_overlapping_arguments(kernel)) return CL_MEM_COPY_OVERLAP;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, waits, after,
                                      done);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
