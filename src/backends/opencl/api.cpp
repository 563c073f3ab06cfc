#include "backends/opencl/api.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/fail.hpp"
#include "core/library.hpp"

namespace ferry::backend::opencl {
namespace {

/// Boards often have Mali's driver without registering it with the ICD loader, or have no loader.
constexpr std::array library_names{"libOpenCL.so.1",
                                   "libmali.so.1",
                                   "libmali.so",
                                   "libMaliOpenCL.so.1",
                                   "libMali.so",
                                   "/usr/lib/aarch64-linux-gnu/mali/libmali.so.1",
                                   "/usr/lib/aarch64-linux-gnu/mali-egl/libmali.so",
                                   "/usr/lib/mali/libmali.so",
                                   "libOpenCL.so"};

Api load(const std::string& name) {
  const Library library(name);
  Api functions{};
#define FERRY_BIND(name) library.bind(functions.name, #name);
  FERRY_OPENCL_FUNCTIONS(FERRY_BIND)
  if (library.has("clSVMAlloc")) {
    FERRY_OPENCL_SVM_FUNCTIONS(FERRY_BIND)
  }
#undef FERRY_BIND
  return functions;
}

bool has_gpu(const Api& functions) {
  std::array<cl_platform_id, 16> platforms{};
  if (functions.clGetPlatformIDs(platforms.size(), platforms.data(), nullptr) != CL_SUCCESS)
    return false;
  return std::ranges::any_of(platforms, [&](cl_platform_id platform) {
    cl_uint count = 0;
    return platform &&
           functions.clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &count) == CL_SUCCESS;
  });
}

/// The first library that has a GPU, else the first that loads.
Api find_library() {
  const std::string chosen = environment("FERRY_OPENCL_LIBRARY");
  std::vector<std::string> names(library_names.begin(), library_names.end());
  if (!chosen.empty()) names = {chosen};
  std::optional<Api> first;
  std::string reason;
  for (const std::string& name : names) {
    try {
      const Api functions = load(name);
      if (has_gpu(functions)) return functions;
      if (!first) first = functions;
    } catch (const Error& error) {
      // A library that exists but fails to load is a more useful reason than one that is missing.
      if (reason.empty() || !contains(error.what(), name + ": cannot open"))
        reason = error.details().problem;
    }
  }
  if (first) return *first;
  ferry::fail(
      Error::Kind::unavailable, "no OpenCL library: " + reason,
      "Install ocl-icd-libopencl1 and a driver, or Mali's libmali, or set FERRY_OPENCL_LIBRARY.");
}

}  // namespace

const Api& api() {
  static const Api functions = find_library();
  return functions;
}

std::string status_name(cl_int status) {
#define FERRY_NAME(constant) \
  case constant: return #constant
  switch (status) {
    FERRY_NAME(CL_DEVICE_NOT_FOUND);
    FERRY_NAME(CL_DEVICE_NOT_AVAILABLE);
    FERRY_NAME(CL_COMPILER_NOT_AVAILABLE);
    FERRY_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    FERRY_NAME(CL_OUT_OF_RESOURCES);
    FERRY_NAME(CL_OUT_OF_HOST_MEMORY);
    FERRY_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
    FERRY_NAME(CL_MEM_COPY_OVERLAP);
    FERRY_NAME(CL_BUILD_PROGRAM_FAILURE);
    FERRY_NAME(CL_MAP_FAILURE);
    FERRY_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    FERRY_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    FERRY_NAME(CL_COMPILE_PROGRAM_FAILURE);
    FERRY_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    FERRY_NAME(CL_INVALID_VALUE);
    FERRY_NAME(CL_INVALID_DEVICE_TYPE);
    FERRY_NAME(CL_INVALID_PLATFORM);
    FERRY_NAME(CL_INVALID_DEVICE);
    FERRY_NAME(CL_INVALID_CONTEXT);
    FERRY_NAME(CL_INVALID_QUEUE_PROPERTIES);
    FERRY_NAME(CL_INVALID_COMMAND_QUEUE);
    FERRY_NAME(CL_INVALID_HOST_PTR);
    FERRY_NAME(CL_INVALID_MEM_OBJECT);
    FERRY_NAME(CL_INVALID_BINARY);
    FERRY_NAME(CL_INVALID_BUILD_OPTIONS);
    FERRY_NAME(CL_INVALID_PROGRAM);
    FERRY_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    FERRY_NAME(CL_INVALID_KERNEL_NAME);
    FERRY_NAME(CL_INVALID_KERNEL_DEFINITION);
    FERRY_NAME(CL_INVALID_KERNEL);
    FERRY_NAME(CL_INVALID_ARG_INDEX);
    FERRY_NAME(CL_INVALID_ARG_VALUE);
    FERRY_NAME(CL_INVALID_ARG_SIZE);
    FERRY_NAME(CL_INVALID_KERNEL_ARGS);
    FERRY_NAME(CL_INVALID_WORK_DIMENSION);
    FERRY_NAME(CL_INVALID_WORK_GROUP_SIZE);
    FERRY_NAME(CL_INVALID_WORK_ITEM_SIZE);
    FERRY_NAME(CL_INVALID_GLOBAL_OFFSET);
    FERRY_NAME(CL_INVALID_EVENT_WAIT_LIST);
    FERRY_NAME(CL_INVALID_EVENT);
    FERRY_NAME(CL_INVALID_OPERATION);
    FERRY_NAME(CL_INVALID_BUFFER_SIZE);
    FERRY_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    FERRY_NAME(CL_INVALID_PROPERTY);
    FERRY_NAME(CL_INVALID_COMPILER_OPTIONS);
    default: return fmt::format("OpenCL status {}", status);
  }
#undef FERRY_NAME
}

// The clFinish of Rusticl 22.3 waits only for what has not been flushed yet, and any thread may
// flush. So this waits for a marker too, which on a sound driver is done by then.
cl_int finish(cl_command_queue queue) {
  cl_event marker = nullptr;
  const cl_int marked = api().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
  const Owned<cl_event> owner(marker);
  if (const cl_int status = api().clFinish(queue); status != CL_SUCCESS) return status;
  return marked == CL_SUCCESS ? api().clWaitForEvents(1, &marker) : marked;
}

void fail(cl_int status, std::string_view doing) {
  Error::Details details{.kind = Error::Kind::system,
                         .problem = fmt::format("{} failed", doing),
                         .code = status_name(status)};
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    details.kind = Error::Kind::out_of_memory;
    details.problem += ": out of memory";
  } else if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
    details.kind = Error::Kind::unsupported;
    details.advice = "A borrowed queue needs CL_QUEUE_PROFILING_ENABLE for this.";
  }
  throw Error(details);
}

}  // namespace ferry::backend::opencl
