#include "backends/opencl/opencl.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "backends/opencl/compiler.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/module.hpp"
#include "backends/opencl/queue.hpp"
#include "core/fail.hpp"

namespace ferry::backend::opencl {
namespace {

/// Returns whether the device is too old or unavailable. One that fails these queries is kept, so
/// that describing it fails later and the user learns why.
bool is_ruled_out(cl_device_id device) {
  try {
    const std::string version = query_text(api().clGetDeviceInfo, device, CL_DEVICE_VERSION);
    return version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") ||
           query<cl_bool>(api().clGetDeviceInfo, device, CL_DEVICE_AVAILABLE) == CL_FALSE;
  } catch (const Error&) {
    return false;
  }
}

/// Empty if the platform is broken.
std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  const auto get = api().clGetDeviceIDs;
  cl_uint count = 0;
  if (get(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  if (get(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr) != CL_SUCCESS) return {};
  return devices;
}

/// The devices that get a number, platform by platform.
std::vector<cl_device_id> find_devices() {
  static std::mutex mutex;  // Some drivers initialise in the first call, which is not thread-safe.
  const std::lock_guard lock(mutex);
  cl_uint count = 0;
  if (api().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    ferry::fail(Error::Kind::unavailable, "no OpenCL driver is registered",
                "Install your GPU's, or pocl-opencl-icd for the CPU. Each has a file in "
                "/etc/OpenCL/vendors, or in the folder that OCL_ICD_VENDORS names.");
  }
  std::vector<cl_platform_id> platforms(count);
  check(api().clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms)
    std::ranges::remove_copy_if(devices_of(platform), std::back_inserter(devices), is_ruled_out);
  if (devices.empty()) {
    ferry::fail(Error::Kind::unavailable, "no OpenCL driver has a device of version 1.2 or later");
  }
  return devices;
}

DeviceInfo describe(cl_device_id device, std::string id) {
  const auto get = api().clGetDeviceInfo;
  const auto type = query<cl_device_type>(get, device, CL_DEVICE_TYPE);
  const auto block = query_list<std::size_t>(get, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);

  DeviceInfo info;
  info.id = std::move(id);
  info.backend = "opencl";
  info.name = query_text(get, device, CL_DEVICE_NAME);
  // "OpenCL 3.0" may be followed by a long text of the vendor's.
  std::vector<std::string> version = split(query_text(get, device, CL_DEVICE_VERSION), ' ');
  version.resize(std::min<std::size_t>(version.size(), 3));
  info.driver = join(version, " ") + ", " + query_text(get, device, CL_DRIVER_VERSION);
  info.kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceInfo::Kind::gpu
              : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceInfo::Kind::cpu
                                                 : DeviceInfo::Kind::accelerator;
  info.language = Language::opencl;
  info.compute_units = query<cl_uint>(get, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.memory_bytes = query<cl_ulong>(get, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = query<cl_ulong>(get, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.cache_bytes = query<cl_ulong>(get, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.unified_memory = query<cl_bool>(get, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  info.has_double = query<cl_device_fp_config>(get, device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  info.has_pointers = has_svm(device);
  info.max_block_threads = query<std::size_t>(get, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  if (block.size() >= 3) info.max_block = {block[0], block[1], block[2]};
  // OpenCL states no limit, but drivers count groups in 32 bits, as <ferry/kernel.h> does.
  info.max_blocks = {INT32_MAX, INT32_MAX, INT32_MAX};
  info.max_shared_bytes = query<cl_ulong>(get, device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.has_fast_shared =
      query<cl_device_local_mem_type>(get, device, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  info.view_alignment =
      std::max(1U, query<cl_uint>(get, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  return info;
}

std::string id_at(std::size_t index) { return fmt::format("opencl:{}", index); }

class OpenClDevice final : public Device {
 public:
  OpenClDevice(Owned<cl_context> context, cl_device_id device, std::string id)
      : info_(describe(device, std::move(id))), context_(std::move(context), device) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return opencl::allocate(context_, bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return opencl::allocate_pinned(context_, bytes);
  }
  std::unique_ptr<Queue> create_queue() override { return opencl::create_queue(context_); }

  std::unique_ptr<Memory> allocate_addressable(std::size_t bytes) override {
    return context_.has_svm() ? allocate_svm(context_, bytes) : allocate(bytes);
  }
  std::optional<Borrowed> wrap(void* host, std::size_t bytes, bool writable) override {
    return opencl::wrap(context_, host, bytes, writable);
  }

  std::string compiler_identity() override { return opencl::compiler_identity(context_); }
  Binary compile(const Source& source) override { return opencl::compile(context_, source); }
  std::unique_ptr<Module> load(const Binary& binary, Modules) override {
    return load_module(context_, binary.code);
  }

  Borrowed borrow_memory(void* handle) override {
    return opencl::borrow_memory(context_, static_cast<cl_mem>(handle));
  }
  std::unique_ptr<Queue> borrow_queue(void* handle) override {
    return opencl::borrow_queue(context_, static_cast<cl_command_queue>(handle));
  }
  void* native() const override { return context_.handle(); }

 private:
  DeviceInfo info_;
  Context context_;
};

}  // namespace

Inventory list() {
  const std::vector<cl_device_id> devices = find_devices();
  return describe_each("opencl", devices.size(),
                       [&](std::size_t index) { return describe(devices[index], id_at(index)); });
}

std::unique_ptr<Device> open(std::size_t index) {
  cl_device_id device = find_devices().at(index);
  const auto platform =
      query<cl_context_properties>(api().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM, platform, 0};
  return std::make_unique<OpenClDevice>(create("opening " + id_at(index), api().clCreateContext,
                                               properties.data(), 1U, &device, nullptr, nullptr),
                                        device, id_at(index));
}

std::unique_ptr<Device> borrow_context(cl_context context, cl_device_id device) {
  if (!context || !device) refuse("the cl_context or the cl_device_id is null");
  const auto members =
      query_list<cl_device_id>(api().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (std::ranges::count(members, device) == 0) refuse("the cl_device_id is not in the cl_context");
  check(api().clRetainContext(context), "retaining a context");
  static std::atomic<int> borrowed = 0;
  return std::make_unique<OpenClDevice>(Owned<cl_context>(context), device,
                                        fmt::format("opencl:borrowed-{}", borrowed++));
}

}  // namespace ferry::backend::opencl
