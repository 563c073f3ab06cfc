// Gives an OpenCL program that asks for a GPU the CPU device, where the machine has no GPU. The
// linker's --wrap sends the program's calls here.
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): the linker chooses these names.
extern "C" decltype(clGetDeviceIDs) __real_clGetDeviceIDs, __wrap_clGetDeviceIDs;
extern "C" decltype(clCreateContextFromType) __real_clCreateContextFromType,
    __wrap_clCreateContextFromType;
// NOLINTEND(readability-identifier-naming)

namespace {

bool machine_has(cl_device_type type) {
  std::array<cl_platform_id, 64> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  return std::ranges::any_of(platforms, [&](cl_platform_id platform) {
    cl_uint count = 0;
    return platform && __real_clGetDeviceIDs(platform, type, 0, nullptr, &count) == CL_SUCCESS;
  });
}

cl_device_type substitute(cl_device_type type) {
  if ((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) != CL_DEVICE_TYPE_GPU) return type;
  static const bool falls_back = [] {
    if (machine_has(CL_DEVICE_TYPE_GPU) || !machine_has(CL_DEVICE_TYPE_CPU)) return false;
    std::fputs("ferry: this machine has no OpenCL GPU, so the program gets the CPU device\n",
               stderr);
    return true;
  }();
  return falls_back ? type | CL_DEVICE_TYPE_CPU : type;
}

}  // namespace

cl_int __wrap_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id* devices, cl_uint* count) {
  return __real_clGetDeviceIDs(platform, substitute(type), room, devices, count);
}

cl_context __wrap_clCreateContextFromType(const cl_context_properties* properties,
                                          cl_device_type type,
                                          void (*notify)(const char*, const void*, size_t, void*),
                                          void* data, cl_int* error) {
  return __real_clCreateContextFromType(properties, substitute(type), notify, data, error);
}
