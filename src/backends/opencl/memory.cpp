#include "backends/opencl/memory.hpp"

#include <CL/cl_ext.h>

#include <mutex>

#include "core/fail.hpp"
#include "core/streaming.hpp"

namespace ferry::backend::opencl {
namespace {

/// OpenCL has no call for pinned memory. Drivers pin a buffer that they allocate on the host, and
/// recognise its mapped address in a copy.
class PinnedMemory final : public Memory {
 public:
  PinnedMemory(const Context& context, std::size_t bytes)
      : queue_(context.service_queue()),
        buffer_(context.create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes)) {
    cl_int status = CL_SUCCESS;
    data_ = api().clEnqueueMapBuffer(queue_, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     bytes, 0, nullptr, nullptr, &status);
    context.check_call(status, "pinning " + format_bytes(bytes));
  }

  ~PinnedMemory() override {
    api().clEnqueueUnmapMemObject(queue_, buffer_.get(), data_, 0, nullptr, nullptr);
    finish(queue_);
  }

  void* native() const override { return data_; }

 private:
  cl_command_queue queue_;
  Owned<cl_mem> buffer_;
  void* data_;
};

/// Shared virtual memory, with a cl_mem over the same bytes so that ordinary copies and fills work.
class SvmMemory final : public Memory {
 public:
  SvmMemory(const Context& context, std::size_t bytes)
      : pointer_(reserve(context.handle(), bytes), Release{context.handle()}) {
    if (!pointer_)
      context.check_call(CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocating " + format_bytes(bytes));
    buffer_ = context.create_buffer(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pointer_.get());
  }

  void* native() const override { return buffer_.get(); }
  std::uint64_t address() const override {
    return reinterpret_cast<std::uintptr_t>(pointer_.get());
  }

 private:
  /// In NVIDIA's driver, these two calls fail or crash when threads make them at once.
  static inline std::mutex one_at_a_time;

  static void* reserve(cl_context context, std::size_t bytes) {
    const std::lock_guard lock(one_at_a_time);
    return api().clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, max_element_alignment);
  }

  struct Release {
    void operator()(void* pointer) const {
      const std::lock_guard lock(one_at_a_time);
      api().clSVMFree(context, pointer);
    }
    cl_context context;
  };

  std::unique_ptr<void, Release> pointer_;
  Owned<cl_mem> buffer_;
};

std::optional<Borrowed> import_for_mali(const Context& context, void* host, std::size_t bytes,
                                        bool writable) {
  // Where the hardware does not keep the caches coherent, the driver works on whole lines.
  const std::string extensions =
      query_text(api().clGetDeviceInfo, context.device(), CL_DEVICE_EXTENSIONS);
  if (!contains(extensions, "cl_arm_import_memory_host") ||
      reinterpret_cast<std::uintptr_t>(host) % cache_line != 0)
    return {};
  auto* const platform =
      query<cl_platform_id>(api().clGetDeviceInfo, context.device(), CL_DEVICE_PLATFORM);
  auto* const import_memory = reinterpret_cast<decltype(&clImportMemoryARM)>(
      api().clGetExtensionFunctionAddressForPlatform(platform, "clImportMemoryARM"));
  if (!import_memory) return {};
  // It fails if, say, another import has one of the pages. A copy still works then.
  Owned<cl_mem> buffer(import_memory(context.handle(),
                                     writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, nullptr, host,
                                     bytes, nullptr));
  if (!buffer) return {};
  return Borrowed{std::make_unique<ImportedMemory>(std::move(buffer), host), 0, bytes, writable};
}

}  // namespace

Owned<cl_mem> sub_buffer(Span span) {
  if (ImportedMemory::host_of(span)) {
    ferry::fail(Error::Kind::unsupported,
                "this driver gives a kernel wrapped memory only from its start",
                "Pass all of it and an offset.");
  }
  const cl_buffer_region region{span.offset, span.bytes};
  return create("making a sub-buffer", api().clCreateSubBuffer, buffer_of(span), cl_mem_flags{0},
                cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region);
}

std::unique_ptr<Memory> allocate(const Context& context, std::size_t bytes) {
  // Mali maps without a copy only what it has allocated for the host.
  const cl_mem_flags place = context.is_unified() ? CL_MEM_ALLOC_HOST_PTR : 0;
  Owned<cl_mem> buffer = context.create_buffer(CL_MEM_READ_WRITE | place, bytes);
  // Drivers put off allocating until first use. A lack of memory should show here instead.
  cl_mem handle = buffer.get();
  cl_int status = api().clEnqueueMigrateMemObjects(context.service_queue(), 1, &handle,
                                                   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                                   nullptr, nullptr);
  if (status == CL_SUCCESS) status = finish(context.service_queue());
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE) fail(status, "allocating " + format_bytes(bytes));
  context.check_call(status, "an allocation");
  return std::make_unique<BufferMemory>(std::move(buffer));
}

std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t bytes) {
  return std::make_unique<PinnedMemory>(context, bytes);
}

std::unique_ptr<Memory> allocate_svm(const Context& context, std::size_t bytes) {
  return std::make_unique<SvmMemory>(context, bytes);
}

std::optional<Borrowed> wrap(const Context& context, void* host, std::size_t bytes, bool writable) {
  // A GPU's driver may keep a copy of a buffer on host memory, and has no way to say so.
  const auto type = query<cl_device_type>(api().clGetDeviceInfo, context.device(), CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) == 0) return import_for_mali(context, host, bytes, writable);
  if (reinterpret_cast<std::uintptr_t>(host) % 16 != 0) return {};
  const cl_mem_flags access = writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
  Owned<cl_mem> buffer = context.create_buffer(access | CL_MEM_USE_HOST_PTR, bytes, host);
  return Borrowed{std::make_unique<BufferMemory>(std::move(buffer)), 0, bytes, writable};
}

Borrowed borrow_memory(const Context& context, cl_mem buffer) {
  const auto get = api().clGetMemObjectInfo;
  if (query<cl_context>(get, buffer, CL_MEM_CONTEXT) != context.handle()) {
    refuse("the cl_mem belongs to another context",
           "Open the device with ferry::opencl::borrow_context, or create the buffer in "
           "ferry::opencl::context(device).");
  }
  if (query<cl_mem_object_type>(get, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    refuse("the cl_mem is an image or a pipe, not a buffer");
  }
  // A sub-buffer cannot have sub-buffers, so views are taken of its parent.
  auto* const parent = query<cl_mem>(get, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  cl_mem whole = parent ? parent : buffer;
  if ((query<cl_mem_flags>(get, whole, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0 &&
      query<std::size_t>(get, whole, CL_MEM_HOST_PTR) % 16 != 0) {
    refuse("the cl_mem uses host memory that is not aligned to 16 bytes");
  }
  const auto offset = query<std::size_t>(get, buffer, CL_MEM_OFFSET);
  const auto bytes = query<std::size_t>(get, buffer, CL_MEM_SIZE);
  const bool writable = (query<cl_mem_flags>(get, buffer, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) == 0;
  check(api().clRetainMemObject(whole), "retaining a buffer");
  return {std::make_unique<BufferMemory>(Owned<cl_mem>(whole)), offset, bytes, writable};
}

}  // namespace ferry::backend::opencl
