#include "backends/cuda/compiler.hpp"

#include <algorithm>

#include "backends/cuda/nvcc.hpp"
#include "backends/cuda/signatures.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::backend::cuda {
namespace {

// NVRTC searches the folder in a program's name for headers. None can be in this one.
constexpr std::string_view program_name = "/dev/null/source";

/// One run of NVRTC over a source and the probe.
class Compilation {
 public:
  Compilation(const Nvrtc& nvrtc, const Source& source) : nvrtc_(nvrtc), source_(source) {
    check(nvrtc.create(&program_, (probe_source() + source.text).c_str(),
                       std::string(program_name).c_str(), 0, nullptr, nullptr));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { nvrtc_.destroy(&program_); }

  /// Compiles, and returns the signatures of the kernels in `names`.
  std::vector<Signature> run(const std::string& target, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      check(nvrtc_.add_name(program_, name.c_str()));
      check(nvrtc_.add_name(program_, probe_expression(name).c_str()));
    }
    std::vector<std::string> options = options_for(source_, target);
    for (const std::string& dir : nvrtc_.include_dirs) options.push_back("-I" + dir);
    std::vector<const char*> pointers(options.size());
    std::ranges::transform(options, pointers.begin(), &std::string::c_str);
    const NvrtcResult result =
        nvrtc_.compile(program_, static_cast<int>(pointers.size()), pointers.data());
    if (result == NvrtcResult::compilation || result == NvrtcResult::invalid_option) {
      fail(Error::Kind::compile, fmt::format("{} does not compile:\n{}", source_.name, log()));
    }
    check(result);

    std::vector<Signature> signatures(names.size());
    std::ranges::transform(names, signatures.begin(), [&](const std::string& name) {
      return Signature{name, symbol_of(name), parameters_in(symbol_of(probe_expression(name)))};
    });
    return signatures;
  }

  std::string log() const {
    std::string text = trim(read(nvrtc_.log_size, nvrtc_.log));
    if (const std::size_t at = text.rfind(program_name); at != std::string::npos) {
      text.replace(at, program_name.size(), source_.name);
    }
    return text;
  }
  std::string ptx() const { return read(nvrtc_.ptx_size, nvrtc_.ptx); }
  std::string cubin() const { return read(nvrtc_.cubin_size, nvrtc_.cubin); }

 private:
  std::string symbol_of(const std::string& expression) const {
    const char* symbol = nullptr;
    check(nvrtc_.lowered_name(program_, expression.c_str(), &symbol));
    return symbol;
  }

  std::string read(decltype(Nvrtc::log_size) get_size, decltype(Nvrtc::log) get) const {
    std::size_t size = 0;
    check(get_size(program_, &size));
    std::string bytes(size, '\0');
    if (size != 0) check(get(program_, bytes.data()));
    return bytes;
  }

  void check(NvrtcResult result) const {
    if (result == NvrtcResult::success) return;
    throw Error({.kind = Error::Kind::system,
                 .problem = fmt::format("{} failed on {}", nvrtc_.path.string(), source_.name),
                 .code = nvrtc_.error_name(result)});
  }

  const Nvrtc& nvrtc_;
  const Source& source_;
  NvrtcProgram program_ = nullptr;
};

}  // namespace

Compiler::Compiler(const Nvrtc& nvrtc, int capability) : nvrtc_(nvrtc) {
  int count = 0;
  nvrtc.architecture_count(&count);
  std::vector<int> supported(static_cast<std::size_t>(count));
  nvrtc.architectures(supported.data());
  for (const int architecture : supported) {
    if (architecture <= capability) architecture_ = std::max(architecture_, architecture);
  }
  if (architecture_ == 0) {
    fail(Error::Kind::unavailable,
         fmt::format("{} no longer compiles for sm_{}", nvrtc.path.string(), capability),
         "Set FERRY_NVRTC_LIBRARY to the libnvrtc.so of an older CUDA.");
  }
  is_exact_ = architecture_ == capability;
}

// For a device that is newer than NVRTC, the driver makes the machine code from PTX.
std::string Compiler::target(bool machine_code) const {
  return fmt::format("{}_{}", machine_code && is_exact_ ? "sm" : "compute", architecture_);
}

std::string Compiler::identity() const {
  // NVRTC's version number leaves out the patch level, which the file's size and time stand for.
  std::error_code ignored;
  return fmt::format(
      "{}\n{} {} {}\n{}\n{}\n{}", target(true), nvrtc_.path.string(),
      std::filesystem::file_size(nvrtc_.path, ignored),
      std::filesystem::last_write_time(nvrtc_.path, ignored).time_since_epoch().count(),
      join(nvrtc_.include_dirs), find_nvcc(nvrtc_), probe_source());
}

Binary Compiler::compile(const Source& source) const {
  try {
    return compile_with_nvrtc(source);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::compile || !may_be_whole_program(error.what())) throw;
    if (const std::string nvcc = find_nvcc(nvrtc_); !nvcc.empty())
      return compile_with_nvcc(nvcc, source, target(true));
    fail(
        Error::Kind::compile, error.details().problem,
        "NVRTC takes no host code and none of the system's headers, so a whole program needs nvcc, "
        "which was not found. Put it on the PATH, or give the kernels a file of their own.");
  }
}

Binary Compiler::compile_with_nvrtc(const Source& source) const {
  Compilation compilation(nvrtc_, source);
  Binary binary;
  binary.kernels = compilation.run(target(true), source.requests);
  binary.log = compilation.log();
  const std::string ptx = compilation.ptx();
  binary.code = compilation.cubin();
  if (binary.code.empty()) binary.code = ptx;

  // The probe needs the kernels' names, which are known only now. This pass stops at PTX.
  const std::vector<std::string> names = names_to_probe(find_entries(ptx), binary.kernels);
  if (names.empty()) return binary;
  try {
    for (Signature& signature : Compilation(nvrtc_, source).run(target(false), names)) {
      binary.kernels.push_back(std::move(signature));
    }
  } catch (const Error& error) {
    // Some name cannot be written at file scope. The others are still found on request.
    if (error.kind() != Error::Kind::compile) throw;
  }
  return binary;
}

}  // namespace ferry::backend::cuda
