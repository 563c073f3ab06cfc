#include "backends/cuda/nvcc.hpp"

#include <algorithm>

#include "backends/cuda/signatures.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"
#include "source/system_headers.hpp"

namespace ferry::backend::cuda {
namespace {

class Nvcc {
 public:
  Nvcc(std::string path, const Source& source, const std::string& target)
      : source_(source), command_{std::move(path)} {
    for (const std::string& option : options_for(source, target)) command_.push_back(option);
  }

  /// Compiles to PTX, and returns the signatures of the kernels in `names`. nvcc does not tell a
  /// name's symbol, but the PTX shows it in a variable that holds the address.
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
    log_ =
        step({"-ptx", file("source.cu"), "-o", file("source.ptx"), "-MD", "-MF", file("source.d")});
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
  std::vector<std::string> system_headers() const {
    std::vector<std::string> own_folders = source_.include_dirs;
    own_folders.push_back(folder_.path());
    return source::read_dependencies(file("source.d"), own_folders);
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

}  // namespace

bool may_be_whole_program(std::string_view nvrtc_log) {
  return contains(nvrtc_log, "open source file") || contains(nvrtc_log, "JIT mode");
}

std::string find_nvcc(const Nvrtc& nvrtc) {
  if (const std::string chosen = environment("FERRY_NVCC"); !chosen.empty())
    return find_program(chosen);
  for (const std::string& dir : nvrtc.include_dirs) {
    if (std::string beside = find_program(dir + "/../bin/nvcc"); !beside.empty()) return beside;
  }
  return find_program("nvcc");
}

Binary compile_with_nvcc(const std::string& nvcc, const Source& source, const std::string& target) {
  Nvcc compiler(nvcc, source, target);
  Binary binary;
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
  binary.code = target.starts_with("sm_") ? compiler.cubin() : compiler.ptx();
  binary.system_headers = compiler.system_headers();
  return binary;
}

}  // namespace ferry::backend::cuda
