#include "backends/cpu/program.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>

#include "check/checker.hpp"
#include "compiler/cuda_compiler.hpp"
#include "compiler/driver/nvcc_flags.hpp"
#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/installation.hpp"
#include "core/symbols.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"
#include "source/system_headers.hpp"

namespace ferry::backend::cpu {
namespace {

using ferry_sim::Variable;

/// Each request is the initial value of a variable with this name and the request's number.
constexpr std::string_view request_prefix = "ferry_request_";

struct CpuKernel final : Kernel {
  explicit CpuKernel(const ferry_sim::Kernel& own) : compiled(own) {}
  KernelLimits limits() const override {
    return {compiled.max_threads, compiled.static_shared_bytes};
  }

  const ferry_sim::Kernel& compiled;
};

Signature signature_of(const ferry_sim::Kernel& kernel) {
  Signature signature{executor::name_of(kernel), kernel.symbol};
  for (const auto& [name, offset, bytes, role, element, is_restricted] :
       kernel.parameters.items()) {
    signature.parameters.push_back({static_cast<Parameter::Role>(role),
                                    name,
                                    demangle_type(element.type),
                                    {static_cast<ElementType::Kind>(element.kind), element.bytes},
                                    element.alignment,
                                    element.is_const});
  }
  return signature;
}

class SharedObject final : public Module {
 public:
  SharedObject(const std::string& code, check::Checker* checker, Modules earlier)
      : checker_(checker), earlier_(earlier.begin(), earlier.end()) {
    // Each file gets a new name, because dlopen reuses a loaded library that has the same path.
    static std::atomic<std::size_t> loads = 0;
    const TemporaryFolder folder;
    const std::string path = folder.path() / fmt::format("kernels-{}.so", ++loads);
    write_file(path, code);
    handle_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    module_ =
        handle_ ? static_cast<ferry_sim::Module*>(dlsym(handle_.get(), "ferry_module")) : nullptr;
    if (!module_) {
      fail(Error::Kind::system, fmt::format("cannot load compiled kernels: {}", dlerror()),
           "TMPDIR has to be a folder from which programs may run.");
    }
    if (checker) checker->add_module(path, module_);
    for (Variable& variable : module_->variables.items()) {
      if (const Variable* const first = find_earlier(variable)) {
        variable.address = first->address;
      } else if (checker) {
        checker->add_variable(variable);
      }
    }
  }

  void require_runnable() const {
    if (const auto missing = executor::missing_instructions(*module_))
      fail(Error::Kind::unavailable,
           fmt::format("the kernels were compiled for a processor with {}, which this one lacks",
                       *missing));
  }

  ~SharedObject() override {
    if (checker_) checker_->remove_module(module_);
  }

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    for (const ferry_sim::Kernel* const kernel : module_->kernels.items()) {
      if (symbol == kernel->symbol) return std::make_unique<CpuKernel>(*kernel);
    }
    return nullptr;
  }

  /// The requests come first, under the names that they were made by. An overloaded name picks out
  /// no kernel, so it is left out.
  std::vector<Signature> signatures(const std::vector<std::string>& requests) const {
    std::vector<Signature> listed;
    for (const std::string& request : requests) {
      listed.push_back(signature_of(requested(listed.size(), request)));
      listed.back().name = request;
    }
    const auto kernels = module_->kernels.items();
    std::vector<Signature> all(kernels.size());
    std::ranges::transform(kernels, all.begin(),
                           [](const auto* each) { return signature_of(*each); });
    for (const Signature& kernel : all) {
      if (std::ranges::count(all, kernel.name, &Signature::name) == 1 &&
          std::ranges::count(listed, kernel.symbol, &Signature::symbol) == 0)
        listed.push_back(kernel);
    }
    return listed;
  }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };

  const Variable* variable_named(std::string_view symbol) const {
    const auto variables = module_->variables.items();
    const auto found = std::ranges::find(variables, symbol, &Variable::symbol);
    return found == variables.end() ? nullptr : &*found;
  }

  const Variable* find_earlier(const Variable& variable) const {
    if (variable.space == Variable::Space::literal) return nullptr;
    for (const std::shared_ptr<const Module>& other : earlier_) {
      if (const Variable* const found =
              static_cast<const SharedObject&>(*other).variable_named(variable.symbol))
        return found;
    }
    return nullptr;
  }

  const ferry_sim::Kernel& requested(std::size_t number, const std::string& request) const {
    const Variable* const holder = variable_named(fmt::format("{}{}", request_prefix, number));
    const auto kernels = module_->kernels.items();
    const auto found =
        holder ? std::ranges::find(kernels, load<void*>(holder->address)) : kernels.end();
    if (found == kernels.end())
      fail(Error::Kind::compile, fmt::format("{} is not a __global__ function", request));
    return **found;
  }

  check::Checker* checker_;
  std::vector<std::shared_ptr<const Module>> earlier_;  // This module may use their variables.
  std::unique_ptr<void, Close> handle_;
  ferry_sim::Module* module_ = nullptr;
};

ferry_sim::Index narrow(const Dim3& dim) {
  return {static_cast<unsigned>(dim.x), static_cast<unsigned>(dim.y), static_cast<unsigned>(dim.z)};
}

compiler::Translation translation_of(const Source& source, const compiler::CudaCompiler& compiler,
                                     const TemporaryFolder& folder) {
  std::string text = source.text + "\n";
  for (std::size_t i = 0; const std::string& request : source.requests) {
    text += source::line_directive("the request for " + request);
    text += fmt::format("extern \"C\" {{ __device__ auto* {}{} = {}; }}\n", request_prefix, i++,
                        request);
  }
  compiler::Translation translation{compiler::Translation::Language::cuda,
                                    compiler::Product::module,
                                    source.name,
                                    text,
                                    source.include_dirs,
                                    source.flags};
  translation.device = compiler::take_device_options(translation.flags);
  // CUDA's header takes far longer to parse than most kernels do. A flag or a search path could
  // change what it declares, and then it is parsed anew.
  if (source.flags.empty() && source::search_variables().empty()) {
    translation.precompiled =
        compiler.precompile(sim_folder() / "include/cuda_runtime.h", translation, folder.path());
  }
  return translation;
}

}  // namespace

std::string digest_preprocessed(const Source& source, compiler::Build build) {
  const TemporaryFolder folder;
  const compiler::HostCompiler host({}, build);
  const compiler::CudaCompiler compiler(host);
  return compiler.digest(translation_of(source, compiler, folder), folder.path() / "kernels.src");
}

Binary compile(const Source& source, compiler::Build build) {
  const compiler::HostCompiler host({}, build);
  const compiler::CudaCompiler compiler(host);
  const TemporaryFolder folder;
  const std::string object = folder.path() / "kernels.o";
  const std::string library = folder.path() / "kernels.so";
  const compiler::Compiled compiled = compiler.compile(translation_of(source, compiler, folder),
                                                       folder.path() / "kernels.src", object);
  Binary binary;
  binary.log = trim(compiled.log + host.link(compiler::Product::module, {object}, library));
  binary.code = read_file(library, gib);
  binary.preprocessed = compiled.digest;
  binary.kernels = SharedObject(binary.code, nullptr, {}).signatures(source.requests);
  return binary;
}

std::unique_ptr<Module> load_module(const std::string& code, check::Checker* checker,
                                    Modules earlier) {
  auto module = std::make_unique<SharedObject>(code, checker, earlier);
  module->require_runnable();
  return module;
}

std::optional<std::string> run(const Kernel& kernel, const Geometry& geometry,
                               std::span<const Binding> arguments, Space& space,
                               check::StreamId stream) {
  const ferry_sim::Kernel& compiled = static_cast<const CpuKernel&>(kernel).compiled;
  std::vector<std::uintptr_t> words(arguments.size());
  std::vector<const void*> values;
  std::vector<std::optional<std::size_t>> view_bytes;
  for (const auto& [role, value, span] : arguments) {
    // A shared array's parameter is its 32-bit offset: the low half of a word, on these hosts.
    std::uintptr_t& word = words[values.size()];
    word = role == Parameter::Role::shared ? span.offset
                                           : reinterpret_cast<std::uintptr_t>(address(span));
    values.push_back(role == Parameter::Role::value ? value : &word);
    if (space.checker()) view_bytes.emplace_back(span.bytes);
  }
  return space.launch(
      {&compiled,
       {narrow(geometry.blocks), narrow(geometry.block), geometry.shared_bytes, nullptr, false},
       executor::pack_arguments(compiled, values.data()),
       std::move(view_bytes)},
      stream);
}

}  // namespace ferry::backend::cpu
