#include "backends/cuda/compiler.hpp"

#include <algorithm>

#include "backends/cuda/installations.hpp"
#include "backends/cuda/nvcc.hpp"
#include "backends/cuda/signatures.hpp"
#include "backends/cuda/variables.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace ferry::backend::cuda {
namespace {

// NVRTC searches for headers in the folder of the program's name, and this folder can hold none.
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

/// The header that NVRTC says it cannot open, or empty.
std::string_view missing_header(std::string_view log) {
  constexpr std::string_view opening = "open source file \"";
  const std::size_t at = log.find(opening);
  if (at == npos) return {};
  log.remove_prefix(at + opening.size());
  return log.substr(0, log.find('"'));
}

bool has_host_code(std::string_view log) { return contains(log, "JIT mode"); }

/// The C++ library's headers have no extension.
bool is_system_header(std::string_view name) {
  std::error_code ignored;
  return !contains(name, ".") || exists(std::filesystem::path("/usr/include") / name, ignored);
}

}  // namespace

Compiler::Compiler(const Gpu& gpu)
    : gpu_(gpu), nvrtc_(find_nvrtc(gpu)), target_(target_for(gpu, nvrtc_.release, nvrtc_.path)) {}

std::string Compiler::identity() const {
  std::vector<std::string> facts{fmt::format("{} {}", gpu_.architecture, gpu_.driver_version),
                                 stamp_of(nvrtc_.path), join(nvrtc_.include_dirs), probe_source()};
  // The files' stamps stand for their versions, since asking each nvcc would start a process.
  for (const std::string& nvcc : nvcc_candidates(nvrtc_.path)) facts.push_back(stamp_of(nvcc));
  for (const char* const variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
    facts.push_back(environment(variable));
  return join(facts, "\n");
}

Binary Compiler::compile(const Source& source) const {
  std::string log;
  try {
    return compile_with_nvrtc(source);
  } catch (const Error& error) {
    log = error.details().problem;
    const bool may_suit_nvcc = has_host_code(log) || !missing_header(log).empty();
    if (error.kind() != Error::Kind::compile || !may_suit_nvcc) throw;
  }
  Nvcc nvcc;
  try {
    nvcc = find_nvcc(nvcc_candidates(nvrtc_.path), gpu_);
  } catch (const Error& error) {
    fail(Error::Kind::compile, log, advice_without_nvcc(log, error.details().problem));
  }
  return compile_with_nvcc(nvcc, source);
}

std::string Compiler::digest_preprocessed(const Source& source) const {
  return digest_with_nvcc(find_nvcc(nvcc_candidates(nvrtc_.path), gpu_), source);
}

std::string Compiler::advice_without_nvcc(std::string_view log,
                                          std::string_view why_no_nvcc) const {
  const std::string_view header = missing_header(log);
  if (is_cuda_header(header)) {
    return fmt::format("{} is one of CUDA's headers, and {} came without it. {}", header,
                       nvrtc_.path.string(), advice_on_headers(major_of(nvrtc_.release.version)));
  }
  if (!header.empty() && !is_system_header(header)) {
    return fmt::format("Check that name, and add the folder of {} to the include directories.",
                       header);
  }
  return fmt::format(
      "NVRTC takes no host code and none of the system's headers, so a whole program needs nvcc, "
      "but {}. Put the nvcc of CUDA {} on the PATH, or give the kernels a file of their own.",
      why_no_nvcc, newest_major_for(gpu_));
}

Binary Compiler::compile_with_nvrtc(const Source& source) const {
  Compilation compilation(nvrtc_, source);
  Binary binary;
  binary.kernels = compilation.run(target_.code(), source.requests);
  binary.log = compilation.log();
  const std::string ptx = compilation.ptx();
  binary.code = compilation.cubin();
  if (binary.code.empty()) binary.code = ptx;
  if (!source.requests.empty() && has_variables(ptx)) binary.assembly = ptx;

  // The probe needs the kernels' names, which are known only now. This pass stops at PTX.
  const std::vector<std::string> names = names_to_probe(find_entries(ptx), binary.kernels);
  if (names.empty()) return binary;
  try {
    for (Signature& signature : Compilation(nvrtc_, source).run(target_.ptx(), names)) {
      binary.kernels.push_back(std::move(signature));
    }
  } catch (const Error& error) {
    // Some name cannot be written at file scope. The others are still found on request.
    if (error.kind() != Error::Kind::compile) throw;
  }
  return binary;
}

}  // namespace ferry::backend::cuda
