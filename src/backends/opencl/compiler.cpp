#include "backends/opencl/compiler.hpp"

#include <algorithm>

#include "backends/opencl/log.hpp"
#include "backends/opencl/signatures.hpp"
#include "core/fail.hpp"

namespace ferry::backend::opencl {
namespace {

std::string options_for(const Context& context, const Source& source, ArgumentInfo info) {
  std::vector<std::string> options;
  if (!context.has_svm()) options.emplace_back("-DFERRY_OFFSETS");
  if (info == ArgumentInfo::kept) options.emplace_back("-cl-kernel-arg-info");
  for (const std::string& dir : source.include_dirs) {
    options.push_back(contains(dir, " ") ? fmt::format("-I \"{}\"", dir) : "-I " + dir);
  }
  options.insert(options.end(), source.flags.begin(), source.flags.end());
  return join(options, " ");
}

std::string log_of(const Context& context, const Source& source, cl_program program) {
  return with_users_lines(
      query_text(api().clGetProgramBuildInfo, program, context.device(), CL_PROGRAM_BUILD_LOG),
      source);
}

/// A borrowed context may have more devices, and then the program has a binary for each.
std::string binary_of(const Context& context, cl_program program) {
  const auto get = api().clGetProgramInfo;
  const auto devices = query_list<cl_device_id>(get, program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(get, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> targets(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    binaries[i].resize(sizes[i]);
    targets[i] = binaries[i].data();
  }
  check(get(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.data(), nullptr),
        "reading a compiled program");
  const auto ours = std::ranges::find(devices, context.device());
  return binaries.at(ours == devices.end() ? 0 : static_cast<std::size_t>(ours - devices.begin()));
}

/// Some drivers add these to every build.
std::string options_from_environment() {
  return environment("POCL_EXTRA_BUILD_FLAGS") + environment("AMD_OCL_BUILD_OPTIONS") +
         environment("AMD_OCL_BUILD_OPTIONS_APPEND");
}

Binary read_binary(const Context& context, const Source& source, cl_program program) {
  return {.code = binary_of(context, program),
          .log = log_of(context, source, program),
          .kernels = list_kernels(program),
          // Options from the environment can lead the driver to headers that Ferry never sees.
          .may_be_cached = options_from_environment().empty()};
}

/// NVIDIA's compiler writes argument info that its own assembler rejects if some kernel has no
/// parameter. So the code is built without that info, which is read instead from a second build in
/// which every kernel has a parameter.
Binary compile_apart_from_info(const Context& context, const Source& source) {
  Binary binary = read_binary(context, source, build(context, source, ArgumentInfo::dropped).get());
  Source padded = source;
  for (const Signature& kernel : binary.kernels) {
    if (!kernel.parameters.empty()) continue;
    padded.text.insert(
        0, fmt::format("#define {0}(ferry_nothing) {0}(int ferry_unused)\n", kernel.symbol));
  }
  read_parameters(context, padded, build(context, padded, ArgumentInfo::kept).get(),
                  binary.kernels);
  return binary;
}

}  // namespace

std::string compiler_identity(const Context& context) {
  cl_device_id device = context.device();
  std::vector<std::string> facts{platform_text(device, CL_PLATFORM_VERSION),
                                 options_for(context, {}, ArgumentInfo::kept)};
  for (const int fact : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    facts.push_back(query_text(api().clGetDeviceInfo, device, fact));
  }
  facts.push_back(options_from_environment());
  return join(facts, "\n");
}

Owned<cl_program> build(const Context& context, const Source& source, ArgumentInfo info) {
  const char* text = source.text.c_str();
  cl_device_id device = context.device();
  Owned<cl_program> program =
      create("compiling", api().clCreateProgramWithSource, context.handle(), 1U, &text, nullptr);
  const cl_int status = api().clBuildProgram(
      program.get(), 1, &device, options_for(context, source, info).c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
    const std::string flags = join(source.flags, " ");
    std::string problem = source.name + " does not compile";
    // Rusticl reports a bad flag as a failed build, with a log that does not name it.
    if (!flags.empty()) problem += " with the flags " + flags;
    if (status == CL_INVALID_BUILD_OPTIONS) problem = "the compiler refuses the flags " + flags;
    ferry::fail(Error::Kind::compile,
                trim(problem + ":\n" + log_of(context, source, program.get())));
  }
  if (status == CL_COMPILER_NOT_AVAILABLE) {
    ferry::fail(Error::Kind::unavailable, "this OpenCL driver has no compiler");
  }
  context.check_call(status, "compiling");
  return program;
}

Binary compile(const Context& context, const Source& source) {
  Owned<cl_program> program;
  try {
    program = build(context, source, ArgumentInfo::kept);
  } catch (const Error& error) {
    if (!contains(error.what(), "ptxas")) throw;
    return compile_apart_from_info(context, source);
  }
  Binary binary = read_binary(context, source, program.get());
  read_parameters(context, source, program.get(), binary.kernels);
  return binary;
}

}  // namespace ferry::backend::opencl
