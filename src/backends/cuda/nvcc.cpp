#include "backends/cuda/nvcc.hpp"

#include <algorithm>
#include <charconv>

#include "backends/cuda/signatures.hpp"
#include "backends/cuda/variables.hpp"
#include "core/arithmetic.hpp"
#include "core/disk_cache.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "source/build_inputs.hpp"
#include "source/directives.hpp"

namespace ferry::backend::cuda {
namespace {

/// Runs of nvcc over one source, in a folder of their own.
class NvccBuild {
 public:
  NvccBuild(const Nvcc& nvcc, const Source& source) : source_(source), command_{nvcc.path} {
    for (const std::string& option : options_for(source, nvcc.target.code()))
      command_.push_back(option);
  }

  /// Compiles to PTX, and returns the signatures of the kernels in `names`. nvcc cannot be asked
  /// for a name's symbol, so each kernel's address is stored in a variable, whose initialiser in
  /// the PTX shows the symbol.
  std::vector<Signature> run(const std::vector<std::string>& names) {
    std::string text = probe_source() + source_.text + "\n";
    for (std::size_t i = 0; i < names.size(); ++i) {
      text += source::line_directive("the request for " + names[i]);
      text += fmt::format(
          "__device__ void* ferry_kernel_{0} = (void*)({1}); __device__ void* ferry_answer_{0} = "
          "(void*)({2});\n",
          i, names[i], probe_expression(names[i]));
    }
    write_file(file("source.cu"), text);
    log_ = step({"-ptx", file("source.cu"), "-o", file("source.ptx")});
    ptx_ = read_file(file("source.ptx"), gib);
    std::vector<Signature> signatures;
    for (std::size_t i = 0; i < names.size(); ++i) {
      signatures.push_back({names[i], symbol_in(fmt::format("ferry_kernel_{}", i)),
                            parameters_in(symbol_in(fmt::format("ferry_answer_{}", i)))});
    }
    return signatures;
  }

  const std::string& log() const { return log_; }
  const std::string& ptx() const { return ptx_; }
  std::string digest() const {
    write_file(file("source.cu"), source_.text);
    step({"-E", file("source.cu"), "-o", file("source.ii")});
    const std::string text = read_file(file("source.ii"), gib);
    return CacheKey()
        .add(source::without_scratch(text, folder_.path(), source_.include_dirs))
        .hex();
  }
  std::string cubin() const {
    step({"-cubin", file("source.ptx"), "-o", file("source.cubin")});
    return read_file(file("source.cubin"), gib);
  }

 private:
  std::string file(std::string_view name) const { return folder_.path() / name; }

  std::string step(const std::vector<std::string>& arguments) const {
    std::vector<std::string> command = command_;
    command.insert(command.end(), arguments.begin(), arguments.end());
    const auto [succeeded, output] = run_tool(command);
    if (!succeeded)
      fail(Error::Kind::compile,
           fmt::format("{} does not compile with nvcc:\n{}", source_.name, trim(output)));
    return trim(output);
  }

  std::string symbol_in(const std::string& variable) const {
    const std::string opening = " " + variable + " = ";
    const std::size_t start = ptx_.find(opening);
    if (start == std::string::npos) fail(Error::Kind::system, "nvcc left out " + variable);
    const std::size_t first = start + opening.size();
    return ptx_.substr(first, ptx_.find(';', first) - first);
  }

  const Source& source_;
  std::vector<std::string> command_;
  TemporaryFolder folder_;
  std::string log_;
  std::string ptx_;
};

/// The number that follows the first `prefix` in `text`, or 0.
int number_after(std::string_view prefix, std::string_view text) {
  int number = 0;
  if (const std::size_t at = text.find(prefix); at != npos)
    std::from_chars(text.begin() + at + prefix.size(), text.end(), number);
  return number;
}

Release release_of(const std::string& nvcc) {
  const std::string banner = run_tool({nvcc, "--version"}).output;  // "... release 12.4, V12.4.131"
  const int major = number_after("release ", banner);
  if (major == 0) fail(Error::Kind::unavailable, nvcc + " does not tell its version");
  Release release{version_of(major, number_after(fmt::format("release {}.", major), banner))};
  for (const std::string& line : split(run_tool({nvcc, "--list-gpu-arch"}).output, '\n')) {
    if (line.starts_with("compute_"))
      release.architectures.push_back(number_after("compute_", line));
  }
  return release;
}

}  // namespace

Nvcc find_nvcc(const std::vector<std::string>& candidates, const Gpu& gpu) {
  std::vector<std::string> reasons;
  for (const std::string& path : candidates) {
    try {
      return {path, target_for(gpu, release_of(path), path)};
    } catch (const Error& error) {
      reasons.push_back(error.details().problem);
    }
  }
  const std::string chosen = environment("FERRY_NVCC");
  if (reasons.empty()) {
    reasons = {chosen.empty() ? "there is none beside NVRTC or on the PATH"
                              : fmt::format("FERRY_NVCC is {}, which is no program", chosen)};
  }
  fail(Error::Kind::unavailable, join(reasons, "; "));
}

Binary compile_with_nvcc(const Nvcc& nvcc, const Source& source) {
  NvccBuild compiler(nvcc, source);
  Binary binary;
  binary.preprocessed = compiler.digest();
  binary.kernels = compiler.run(source.requests);
  binary.log = compiler.log();
  std::vector<std::string> names = source.requests;
  for (std::string& name : names_to_probe(find_entries(compiler.ptx()), binary.kernels))
    names.push_back(std::move(name));
  try {
    if (names != source.requests) binary.kernels = compiler.run(names);
  } catch (const Error& error) {
    // Some name cannot be written at file scope. The others are still found on request.
    if (error.kind() != Error::Kind::compile) throw;
    compiler.run(source.requests);
  }
  binary.code = nvcc.target.is_exact ? compiler.cubin() : compiler.ptx();
  if (!source.requests.empty() && has_variables(compiler.ptx())) binary.assembly = compiler.ptx();
  // Each run reads the headers anew, and one may have changed meanwhile.
  binary.may_be_cached = compiler.digest() == binary.preprocessed;
  return binary;
}

std::string digest_with_nvcc(const Nvcc& nvcc, const Source& source) {
  return NvccBuild(nvcc, source).digest();
}

}  // namespace ferry::backend::cuda
