// An OpenCL library that shows the system's CPU device as the Mali GPU named in MALI_PROFILE, and
// refuses what that GPU's driver would. Whatever it does not define comes from the real loader.
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>

#define REAL(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

namespace {

struct Profile {
  std::string_view name;
  std::string_view version;
  std::size_t group_threads;
  std::size_t axis_threads;
  std::size_t kernel_threads;  // As if every kernel took many registers.
  bool has_double;
  bool has_svm;
  bool can_import;
};

constexpr std::array profiles{Profile{"T860", "OpenCL 1.2", 256, 256, 64, true, false, false},
                              Profile{"G52", "OpenCL 2.0", 384, 256, 192, false, true, true},
                              Profile{"G610", "OpenCL 3.0", 1024, 1024, 512, false, true, true}};
constexpr cl_ulong local_bytes = 32 << 10;

const Profile& profile() {
  const char* const name = std::getenv("MALI_PROFILE");
  const auto* const found = std::ranges::find(profiles, name ? name : "", &Profile::name);
  if (found == profiles.end()) std::abort();
  return *found;
}

/// The last three parameters of a query.
struct Answer {
  std::size_t room;
  void* to;
  std::size_t* size;

  cl_int with_bytes(const void* from, std::size_t bytes) const {
    if (to && room < bytes) return CL_INVALID_VALUE;
    if (to) std::memcpy(to, from, bytes);
    if (size) *size = bytes;
    return CL_SUCCESS;
  }
  cl_int with(const auto& value) const { return with_bytes(&value, sizeof value); }
  cl_int with_text(const std::string& text) const {
    return with_bytes(text.c_str(), text.size() + 1);
  }
};

std::mutex imports_mutex;
std::set<cl_mem> imports;

bool is_imported(cl_mem buffer) {
  const std::lock_guard lock(imports_mutex);
  return imports.contains(buffer);
}

template <class Handle>
Handle fail_with(cl_int status, cl_int* to) {
  if (to) *to = status;
  return nullptr;
}

cl_mem import_memory(cl_context context, cl_mem_flags flags, const cl_import_properties_arm*,
                     void* host, std::size_t bytes, cl_int* status) {
  if (reinterpret_cast<std::uintptr_t>(host) % 64 != 0)
    return fail_with<cl_mem>(CL_INVALID_OPERATION, status);
  cl_mem buffer = REAL(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, bytes, host, status);
  const auto forget = [](cl_mem gone, void*) {
    const std::lock_guard lock(imports_mutex);
    imports.erase(gone);
  };
  REAL(clSetMemObjectDestructorCallback)(buffer, forget, nullptr);
  const std::lock_guard lock(imports_mutex);
  return *imports.insert(buffer).first;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if ((type & CL_DEVICE_TYPE_GPU) == 0) return CL_DEVICE_NOT_FOUND;
  return REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, std::size_t room, void* to,
                       std::size_t* size) {
  const Profile& mali = profile();
  const Answer answer{room, to, size};
  switch (what) {
    case CL_DEVICE_TYPE: return answer.with(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME:
      return answer.with_text("A profile of Mali-" + std::string(mali.name) + " on a CPU");
    case CL_DEVICE_VERSION: return answer.with_text(std::string(mali.version) + " v1");
    case CL_DEVICE_EXTENSIONS:
      return answer.with_text(mali.can_import ? "cl_arm_import_memory cl_arm_import_memory_host"
                                              : "");
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.with(mali.group_threads);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.with(std::array{mali.axis_threads, mali.axis_threads, mali.axis_threads});
    case CL_DEVICE_LOCAL_MEM_TYPE: return answer.with(cl_device_local_mem_type{CL_GLOBAL});
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer.with(local_bytes);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer.with(cl_uint{1024});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer.with(cl_bool{CL_TRUE});
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return answer.with(mali.has_double ? cl_device_fp_config{CL_FP_INF_NAN} : 0);
    case CL_DEVICE_SVM_CAPABILITIES:
      return mali.has_svm
                 ? answer.with(cl_device_svm_capabilities{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER})
                 : CL_INVALID_VALUE;
    default: return REAL(clGetDeviceInfo)(device, what, room, to, size);
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, std::size_t room, void* to,
                                std::size_t* size) {
  if (what == CL_KERNEL_WORK_GROUP_SIZE)
    return Answer{room, to, size}.with(profile().kernel_threads);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, to, size);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const std::size_t* lengths, cl_int* status) {
  std::string source =
      profile().has_double ? "" : "#undef cl_khr_fp64\n#define double there_is_no_fp64\n";
  for (cl_uint i = 0; i < count; ++i)
    source.append(texts[i], lengths ? lengths[i] : std::strlen(texts[i]));
  const char* text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint waits, const cl_event* after,
                              cl_event* done) {
  std::size_t threads = 1;
  for (cl_uint axis = 0; axis < axes; ++axis) {
    if (local[axis] > profile().axis_threads) return CL_INVALID_WORK_ITEM_SIZE;
    threads *= local[axis];
  }
  if (threads > profile().kernel_threads) return CL_INVALID_WORK_GROUP_SIZE;
  cl_ulong used = 0;
  REAL(clGetKernelWorkGroupInfo)
  (kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof used, &used, nullptr);
  if (used > local_bytes) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, waits, after,
                                      done);
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
  return profile().has_svm ? REAL(clSVMAlloc)(context, flags, bytes, alignment) : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id, const char* name) {
  static_assert(std::is_same_v<decltype(import_memory), decltype(clImportMemoryARM)>);
  const bool is_known = profile().can_import && std::string_view(name) == "clImportMemoryARM";
  return is_known ? reinterpret_cast<void*>(import_memory) : nullptr;
}

/// Where Mali would copy, this fails.
void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags use,
                         std::size_t offset, std::size_t bytes, cl_uint waits,
                         const cl_event* after, cl_event* done, cl_int* status) {
  cl_mem_flags flags = 0;
  cl_bool is_svm = CL_FALSE;
  REAL(clGetMemObjectInfo)(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  REAL(clGetMemObjectInfo)(buffer, CL_MEM_USES_SVM_POINTER, sizeof is_svm, &is_svm, nullptr);
  if ((flags & CL_MEM_ALLOC_HOST_PTR) == 0 && is_svm == CL_FALSE)
    return fail_with<void*>(CL_MAP_FAILURE, status);
  return REAL(clEnqueueMapBuffer)(queue, buffer, blocks, use, offset, bytes, waits, after, done,
                                  status);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  if (is_imported(buffer)) return fail_with<cl_mem>(CL_INVALID_OPERATION, status);
  return REAL(clCreateSubBuffer)(buffer, flags, type, region, status);
}

// Each of these takes its buffers right after the queue, and none takes imported memory.
#define WAITS cl_uint waits, const cl_event *after, cl_event *done
#define UNLESS(is_barred, function, ...) \
  return (is_barred) ? CL_INVALID_OPERATION : REAL(function)(queue, __VA_ARGS__, waits, after, done)
using Point = const std::size_t*;

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t bytes, void* to, WAITS) {
  UNLESS(is_imported(from), clEnqueueReadBuffer, from, blocks, offset, bytes, to);
}
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                            size_t bytes, const void* from, WAITS) {
  UNLESS(is_imported(to), clEnqueueWriteBuffer, to, blocks, offset, bytes, from);
}
cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, WAITS) {
  UNLESS(is_imported(from) || is_imported(to), clEnqueueCopyBuffer, from, to, from_offset,
         to_offset, bytes);
}
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void* pattern, size_t period,
                           size_t offset, size_t bytes, WAITS) {
  UNLESS(is_imported(to), clEnqueueFillBuffer, to, pattern, period, offset, bytes);
}
cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem from, cl_bool blocks, Point at,
                               Point host_at, Point extent, size_t row, size_t slice,
                               size_t host_row, size_t host_slice, void* to, WAITS) {
  UNLESS(is_imported(from), clEnqueueReadBufferRect, from, blocks, at, host_at, extent, row, slice,
         host_row, host_slice, to);
}
cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem to, cl_bool blocks, Point at,
                                Point host_at, Point extent, size_t row, size_t slice,
                                size_t host_row, size_t host_slice, const void* from, WAITS) {
  UNLESS(is_imported(to), clEnqueueWriteBufferRect, to, blocks, at, host_at, extent, row, slice,
         host_row, host_slice, from);
}
cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, Point from_at,
                               Point to_at, Point extent, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, WAITS) {
  UNLESS(is_imported(from) || is_imported(to), clEnqueueCopyBufferRect, from, to, from_at, to_at,
         extent, from_row, from_slice, to_row, to_slice);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
