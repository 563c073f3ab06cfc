// The fake driver's modules and launches. It runs no GPU code, but every module has two kernels:
//
//   echo(unsigned* out, unsigned value)  Writes the grid's three sizes, the block's three, the
//                                        bytes of dynamic shared memory, and then `value`.
//   fault(unsigned status)               Ends the context with that error.
#include <array>
#include <cstring>
#include <regex>
#include <string_view>
#include <utility>

#include "fakes/cuda/machine.hpp"

namespace fake_cuda {

struct Function {
  bool is_echo;
  int max_dynamic_shared_bytes = 48 << 10;
};

struct Module {
  Function echo{true};
  Function fault{false};
};

namespace {

constexpr int static_shared_bytes = 1024;

Table<Module>& modules() { return the<Table<Module>>(); }

/// A fake compiler's code is the text "sm_90 by CUDA 12040", or that with "compute_90" for PTX. Any
/// other is taken on trust.
void require_loadable(const char* image, const Gpu& gpu) {
  std::cmatch parts;
  if (!std::regex_match(image, parts, std::regex(R"((sm|compute)_(\d+) by CUDA (\d+)\s*)"))) return;
  const int architecture = std::stoi(parts[2]);
  const int version = std::stoi(parts[3]);
  require(architecture <= gpu.architecture, Status::no_binary_for_gpu);
  if (parts[1] == "compute")
    return require(version <= driver_version(), Status::unsupported_ptx_version);
  require(architecture / 10 == gpu.architecture / 10, Status::no_binary_for_gpu);
  require(version / 1000 <= driver_version() / 1000, Status::invalid_image);
}

template <class T>
T argument(void** arguments, int index) {
  return *static_cast<const T*>(arguments[index]);
}

}  // namespace

std::size_t module_count() { return modules().size(); }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Status cuModuleLoadData(Module** module, const char* image) {
  return answer_in_context([&](Context& context) {
    require_loadable(image, gpus().at(static_cast<std::size_t>(context.ordinal)));
    *module = modules().add(context);
  });
}
Status cuModuleUnload(Module* module) {
  return answer([&] { modules().remove(module); });
}
Status cuModuleGetGlobal_v2(void* /*address*/, std::size_t* /*bytes*/, Module* /*module*/,
                            const char* /*symbol*/) {
  return Status::not_found;
}
Status cuModuleGetFunction(Function** function, Module* handle, const char* symbol) {
  return answer_in_context([&](Context& context) {
    Module& module = modules().find(context, handle);
    const std::string_view name = symbol;
    require(name == "echo" || name == "fault", Status::not_found);
    *function = name == "echo" ? &module.echo : &module.fault;
  });
}

Status cuFuncGetAttribute(int* value, unsigned attribute, Function* /*function*/) {
  return answer_in_context([&](Context&) {
    constexpr std::array values{512, static_shared_bytes};  // The first is threads in a block.
    require(attribute < values.size());
    *value = values[attribute];
  });
}
Status cuFuncSetAttribute(Function* function, unsigned attribute, int value) {
  return answer_in_context([&](Context&) {
    require(attribute == 8 && value + static_shared_bytes <= max_shared_bytes);
    function->max_dynamic_shared_bytes = value;
  });
}

Status cuLaunchKernel(Function* function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream* stream, void** arguments, void** /*extra*/) {
  return answer_in_context([&](Context& context) {
    require_stream(context, stream);
    require(std::cmp_less_equal(shared_bytes, function->max_dynamic_shared_bytes));
    if (!function->is_echo) {
      context.fault = argument<Status>(arguments, 0);
      return;
    }
    const std::array words{blocks_x, blocks_y, blocks_z,     block_x,
                           block_y,  block_z,  shared_bytes, argument<unsigned>(arguments, 1)};
    std::memcpy(device_bytes(context, argument<unsigned long long>(arguments, 0), sizeof words),
                words.data(), sizeof words);
  });
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake_cuda
