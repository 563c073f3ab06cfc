#include "backends/opencl/module.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "backends/opencl/memory.hpp"

namespace ferry::backend::opencl {
namespace {

class OpenClModule final : public Module {
 public:
  OpenClModule(const Context& context, const std::string& code) : context_(context) {
    constexpr std::string_view doing = "loading a compiled program";
    cl_device_id device = context.device();
    const std::size_t size = code.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(code.data());
    program_ = create(doing, api().clCreateProgramWithBinary, context.handle(), 1U, &device, &size,
                      &bytes, nullptr);
    check(api().clBuildProgram(program_.get(), 1, &device, "", nullptr, nullptr), doing);
  }

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    cl_int status = CL_SUCCESS;
    Owned<cl_kernel> kernel(api().clCreateKernel(program_.get(), symbol.c_str(), &status));
    if (status == CL_INVALID_KERNEL_NAME) return nullptr;
    check(status, "loading a kernel");
    return std::make_unique<OpenClKernel>(context_, std::move(kernel));
  }

 private:
  const Context& context_;
  Owned<cl_program> program_;
};

/// The buffer objects of one launch. In OpenCL, writing through an object that overlaps another is
/// undefined, and a buffer overlaps its sub-buffers. So views that start at the same byte share an
/// object, and the whole buffer is passed only if all its views start at its first byte.
class BufferObjects {
 public:
  explicit BufferObjects(std::span<const Binding> arguments) : arguments_(arguments) {}

  cl_mem object_for(Span view) {
    cl_mem whole = buffer_of(view);
    bool is_divided = false;
    for (const Binding& other : arguments_) {
      if (!whole || buffer_of(other.span) != whole) continue;
      is_divided |= other.span.offset != 0;
      if (other.span.offset == view.offset) view.bytes = std::max(view.bytes, other.span.bytes);
    }
    if (!is_divided) return whole;
    Owned<cl_mem>& part = sub_buffers_[{whole, view.offset}];
    if (!part) part = sub_buffer(view);
    return part.get();
  }

 private:
  std::span<const Binding> arguments_;
  std::map<std::pair<cl_mem, std::size_t>, Owned<cl_mem>> sub_buffers_;  // By buffer and offset.
};

}  // namespace

OpenClKernel::OpenClKernel(const Context& context, Owned<cl_kernel> kernel)
    : context_(context), kernel_(std::move(kernel)) {
  const auto get = api().clGetKernelWorkGroupInfo;
  cl_kernel handle = kernel_.get();
  cl_device_id device = context.device();
  limits_.max_block_threads = query<std::size_t>(get, handle, device, CL_KERNEL_WORK_GROUP_SIZE);
  limits_.static_shared_bytes = query<cl_ulong>(get, handle, device, CL_KERNEL_LOCAL_MEM_SIZE);
  const auto [x, y, z] =
      query<std::array<std::size_t, 3>>(get, handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (x != 0) limits_.required_block = Dim3(x, y, z);
}

void OpenClKernel::enqueue(cl_command_queue queue, const Geometry& geometry,
                           std::span<const Binding> arguments) const {
  const std::lock_guard lock(mutex_);
  BufferObjects buffers(arguments);
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const auto& [role, value, span] = arguments[i];
    const auto set = [&](std::size_t bytes, const void* from) {
      check(api().clSetKernelArg(kernel_.get(), i, bytes, from), "setting a kernel's argument");
    };
    if (role == Parameter::Role::value) {
      set(span.bytes, value);
    } else if (role == Parameter::Role::shared) {
      set(std::max<std::size_t>(span.bytes, 1), nullptr);  // OpenCL has no empty local array.
    } else if (span.memory && span.memory->address() != 0) {
      // This also tells the driver that the kernel may reach all of that allocation.
      const auto* const pointer = std::bit_cast<const void*>(span.memory->address() + span.offset);
      check(api().clSetKernelArgSVMPointer(kernel_.get(), i, pointer),
            "setting a kernel's argument");
    } else {
      cl_mem buffer = buffers.object_for(span);
      set(sizeof(cl_mem), &buffer);
    }
  }
  context_.launch(queue, kernel_.get(), geometry);
}

std::unique_ptr<Module> load_module(const Context& context, const std::string& code) {
  return std::make_unique<OpenClModule>(context, code);
}

}  // namespace ferry::backend::opencl
