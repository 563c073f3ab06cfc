#include "backends/cpu/program.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "backends/probe.hpp"
#include "check/checker.hpp"
#include "compiler/host_compiler.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/symbols.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"

namespace ferry::backend::cpu {
namespace {

using ferry_sim::Listing;

struct CpuKernel final : Kernel {
  explicit CpuKernel(const Listing& listed) : listing(listed) {}
  KernelLimits limits() const override {
    return {listing.kernel->max_threads, listing.kernel->static_shared_bytes};
  }

  const Listing& listing;
};

class SharedObject final : public Module {
 public:
  SharedObject(const std::string& code, check::Checker* checker) : checker_(checker) {
    // The loader takes two files of one name for the same.
    static std::atomic<std::size_t> loads = 0;
    const TemporaryFolder folder;
    const std::string path = folder.path() / fmt::format("kernels-{}.so", ++loads);
    write_file(path, code);
    handle_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    entry_ = handle_ ? dlsym(handle_.get(), "ferry_kernels") : nullptr;
    if (!entry_) {
      fail(Error::Kind::system, fmt::format("cannot load compiled kernels: {}", dlerror()),
           "TMPDIR has to be a folder from which programs may run.");
    }
    const auto start = reinterpret_cast<const Listing* (*)(ferry_sim::Monitor*)>(entry_);
    for (const Listing* listing = start(checker); listing; listing = listing->previous)
      listings_.insert(listings_.begin(), listing);
    if (checker) checker->add_module(path, entry_);
  }

  ~SharedObject() override {
    if (checker_) checker_->remove_module(entry_);
  }

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    for (const Listing* const listing : listings_) {
      if (symbol == listing->kernel->tag->name()) return std::make_unique<CpuKernel>(*listing);
    }
    return nullptr;
  }

  /// In the source's order.
  std::vector<Signature> signatures() const {
    std::vector<Signature> signatures;
    for (const Listing* const listing : listings_) {
      signatures.push_back({executor::name_of(*listing->kernel), listing->kernel->tag->name(),
                            read_probe(demangle_type(listing->parameters->name()))});
    }
    return signatures;
  }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };

  check::Checker* checker_;
  std::unique_ptr<void, Close> handle_;
  void* entry_ = nullptr;
  std::vector<const Listing*> listings_;
};

/// Loading would call a function that was requested, which is safe only with a kernel's stub.
void require_kernel(const std::string& request, const std::vector<std::string>& kernel_names) {
  const std::string qualified = request.substr(0, request.find('<'));
  if (std::ranges::count(kernel_names, trim(qualified.substr(qualified.rfind(':') + 1))) == 0) {
    fail(Error::Kind::compile, fmt::format("{} is not a __global__ function", request));
  }
}

/// The requests come first, under the names that they were made by. An overloaded name picks out no
/// kernel, so it is left out.
std::vector<Signature> arrange(const std::vector<Signature>& listed,
                               const std::vector<std::string>& requests) {
  const std::span plain = std::span(listed).first(listed.size() - requests.size());
  std::vector<Signature> kernels(listed.begin() + std::ssize(plain), listed.end());
  for (std::size_t i = 0; i < requests.size(); ++i) kernels[i].name = requests[i];
  for (const Signature& kernel : plain) {
    if (std::ranges::count(plain, kernel.name, &Signature::name) == 1 &&
        std::ranges::count(kernels, kernel.symbol, &Signature::symbol) == 0) {
      kernels.push_back(kernel);
    }
  }
  return kernels;
}

class ImmediateLauncher final : public ferry_sim::Launcher {
 public:
  explicit ImmediateLauncher(Space& space) : space_(space) {}

  void submit(const ferry_sim::Configuration& configuration,
              const ferry_sim::Closure& closure) override {
    fault = space_.launch({configuration, closure});
  }

  std::optional<std::string> fault;

 private:
  Space& space_;
};

ferry_sim::Index narrow(const Dim3& dim) {
  return {static_cast<unsigned>(dim.x), static_cast<unsigned>(dim.y), static_cast<unsigned>(dim.z)};
}

compiler::Translation translation_of(const Source& source) {
  std::string text = "#include <ferry_sim/module.h>\n" + source.text + "\n";
  for (std::size_t i = 0; const std::string& request : source.requests) {
    text += source::line_directive("the request for " + request);
    text += fmt::format("static const ::ferry_sim::Listed ferry_request_{}{{{}}};\n", i++, request);
  }
  return {compiler::Translation::Language::cuda,
          compiler::Product::module,
          source.name,
          text,
          source.include_dirs,
          source.flags};
}

}  // namespace

std::string digest_preprocessed(const Source& source, compiler::Build build) {
  const TemporaryFolder folder;
  const compiler::HostCompiler compiler({}, build);
  return compiler.preprocess(translation_of(source), folder.path() / "kernels.src").key.hex();
}

Binary compile(const Source& source, compiler::Build build) {
  const compiler::HostCompiler compiler({}, build);
  const TemporaryFolder folder;
  const std::string object = folder.path() / "kernels.o";
  const std::string library = folder.path() / "kernels.so";
  const compiler::Translation translation = translation_of(source);
  const auto preprocessed = compiler.preprocess(translation, folder.path() / "kernels.src");
  const auto compiled = compiler.compile(translation, preprocessed, object);
  for (const std::string& request : source.requests) require_kernel(request, compiled.kernel_names);
  Binary binary;
  binary.log = trim(compiled.log + compiler.link(compiler::Product::module, {object}, library));
  binary.code = read_file(library, gib);
  binary.preprocessed = preprocessed.key.hex();
  binary.may_be_cached = compiled.matches_key;
  binary.kernels = arrange(SharedObject(binary.code, nullptr).signatures(), source.requests);
  return binary;
}

std::unique_ptr<Module> load_module(const std::string& code, check::Checker* checker) {
  return std::make_unique<SharedObject>(code, checker);
}

std::optional<std::string> run(const Kernel& kernel, const Geometry& geometry,
                               std::span<const Binding> arguments, Space& space) {
  // A kernel's type may want more alignment than the host's value has.
  struct alignas(128) Piece {
    std::array<std::byte, 128> bytes;
  };
  std::vector<std::vector<Piece>> values;
  std::vector<void*> pointers;
  for (const auto& [role, value, span] : arguments) {
    // A shared array's parameter is its 32-bit offset: the low half of a word, on these hosts.
    const std::uintptr_t word = role == Parameter::Role::shared
                                    ? span.offset
                                    : reinterpret_cast<std::uintptr_t>(address(span));
    const bool is_value = role == Parameter::Role::value;
    const std::size_t bytes = is_value ? span.bytes : sizeof word;
    pointers.push_back(values.emplace_back(divide_up(bytes, sizeof(Piece))).data());
    std::memcpy(pointers.back(), is_value ? value : &word, bytes);
  }
  const Listing& listing = static_cast<const CpuKernel&>(kernel).listing;
  ImmediateLauncher launcher(space);
  listing.kernel->call(listing.function,
                       {&launcher, narrow(geometry.blocks), narrow(geometry.block),
                        geometry.shared_bytes, nullptr, false},
                       pointers.data());
  return std::move(launcher.fault);
}

}  // namespace ferry::backend::cpu
