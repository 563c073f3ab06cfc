#pragma once

#include <ferry/device.hpp>
#include <string>

#include "backends/program.hpp"
#include "source/unit.hpp"

namespace ferry::launch {

struct KernelChoice {
  std::string file;
  std::string name;    ///< Empty if the file has just one kernel.
  std::string device;  ///< Empty for the best one that has the file's language.
};

/// A compiled kernel whose parameters all have names.
struct NamedKernel {
  Device device;
  Kernel kernel;
  backend::Signature signature;
  /// Whether its source uses a thread's y index.
  bool may_have_rows;
  bool has_dynamic_array;        ///< Whether its own body declares an `extern __shared__` array.
  bool is_opencl_c;              ///< Whether the source is OpenCL C only, and not portable to CUDA.
  bool lacks_host_code = false;  ///< Whether the file compiled only without its host code.

  bool is_checked() const { return device.info().backend == "sim"; }
  /// Whether advice to run it on sim is of any use.
  bool could_be_checked() const { return !is_opencl_c && !is_checked(); }
};

/// Compiles `unit`, and retries without its host code if that fails: host code may need what is not
/// installed, such as PyTorch, and a launch has no use for it. Also returns whether the host code
/// was left out. `kernel` is the one that is wanted, or empty for all.
std::pair<Program, bool> compile_device_code(const Device& device, const source::Unit& unit,
                                             std::string_view kernel,
                                             const CompileOptions& options);

NamedKernel name_parameters(const Device& device, Kernel kernel);

/// If `choice` names no device, `preferred` is used provided that it runs the file's language.
NamedKernel load_kernel(const KernelChoice& choice, const CompileOptions& options,
                        const std::string& preferred = {});

}  // namespace ferry::launch
