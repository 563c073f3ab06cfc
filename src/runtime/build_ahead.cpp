#include "runtime/build_ahead.hpp"

#include <algorithm>

#include "backends/cpu/program.hpp"
#include "backends/cuda/compiler.hpp"
#include "runtime/device_state.hpp"

namespace ferry::detail {
namespace {

void build_for_cpu(BuiltAhead& built, backend::Source source) {
#ifdef __x86_64__
  const std::vector<std::string> processors{"x86-64-v4", "x86-64-v3", "x86-64"};
#else
  const std::vector<std::string> processors{"armv8-a"};
#endif
  source.flags.emplace_back();
  for (const std::string& processor : processors) {
    source.flags.back() = "-march=" + processor;
    built.bundle.binaries["cpu"].push_back(backend::cpu::compile(source, compiler::Build::plain));
    built.targets.push_back(processor);
  }
}

void add_cuda_binary(BuiltAhead& built, const backend::Source& source, int architecture) {
  constexpr int any_driver = backend::cuda::version_of(99, 0);
  backend::Binary binary = backend::cuda::Compiler({architecture, any_driver}).compile(source);
  const bool is_ptx = !binary.code.starts_with("\177ELF");
  std::vector<backend::Binary>& all = built.bundle.binaries["cuda"];
  if (std::ranges::count(all, binary.code, &backend::Binary::code) != 0) return;
  // PTX goes after all machine code, because the driver has to translate it.
  all.insert(is_ptx ? all.end() : all.begin(), std::move(binary));
  built.targets.push_back(is_ptx ? "PTX" : fmt::format("sm_{}", architecture));
}

/// Builds for each architecture that accepts the source. A kernel may need a recent GPU, so a
/// compile error is thrown only if every architecture fails.
void build_for_any_cuda(BuiltAhead& built, const backend::Source& source) {
  constexpr int later_than_any = 9990;
  std::optional<Error> failure;
  for (const int architecture : {50, 60, 70, 75, 80, 90, 100, 110, 120, later_than_any}) {
    try {
      add_cuda_binary(built, source, architecture);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unavailable && error.kind() != Error::Kind::compile) throw;
      failure = error;
    }
  }
  if (built.bundle.binaries.contains("cuda")) return;
  const Error& last = failure.value();
  if (last.kind() == Error::Kind::compile) throw Error(last);
  built.cuda_absence = last.details().problem;
}

}  // namespace

BuiltAhead build_ahead(const AheadRequest& request) {
  const CompileOptions& options = request.options;
  BuiltAhead built{{source::Unit::from_file(request.path, options.include_dirs, options.defines),
                    options.flags, options.instances}};
  const source::Unit& unit = built.bundle.unit;
  if (!unit.has_all_headers(options.flags)) {
    refuse(fmt::format("{} names a header through a macro, or a flag names a folder, so its "
                       "headers cannot go with it",
                       request.path),
           "Spell out each #include, and give the folders as include directories.");
  }
  // Only a device's own driver can compile OpenCL C for it.
  if (request.path.ends_with(".cl")) return built;

  const TemporaryFolder scratch;
  const backend::Source source{unit.name(), unit.text(), unit.write_headers(scratch), options.flags,
                               options.instances};
  build_for_cpu(built, source);
  built.bundle.structs = KernelSource(unit, options.flags)
                             .describe_all(state_of(Device::open("cpu"))->backend(),
                                           built.bundle.binaries["cpu"].front().kernels);
  if (!request.cuda_architectures) build_for_any_cuda(built, source);
  std::vector<int> listed = request.cuda_architectures.value_or(std::vector<int>());
  std::ranges::sort(listed);
  for (const int architecture : listed) add_cuda_binary(built, source, architecture);
  return built;
}

}  // namespace ferry::detail
