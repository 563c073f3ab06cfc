#include <algorithm>

#include "core/text.hpp"
#include "runtime/bundle.hpp"
#include "runtime/kernel.hpp"
#include "runtime/kernel_source.hpp"

namespace ferry {
namespace detail {
namespace {

/// Null if the build's module lacks the symbol.
std::unique_ptr<KernelState> load_kernel(const Build& build, const backend::Signature& signature) {
  std::unique_ptr<backend::Kernel> kernel = build.module->find(signature.symbol);
  if (!kernel) return nullptr;
  const backend::KernelLimits limits = kernel->limits();
  return std::make_unique<KernelState>(
      KernelState{build.module, std::move(kernel), signature, limits});
}

/// "scale<float,4>" is the same kernel as "scale<float, 4>".
std::string without_spaces(std::string name) {
  for (std::size_t at = 0; (at = name.find(", ", at)) != npos;) name.erase(++at, 1);
  return name;
}

/// A name reaches the compiler as C++, so it may hold nothing that could end an expression.
void check_kernel_name(std::string_view name) {
  const auto is_foreign = [](char c) {
    return static_cast<unsigned char>(c) < ' ' || contains(";{}#\"\\/", {&c, 1});
  };
  if (name.empty() || std::ranges::any_of(name, is_foreign) ||
      std::ranges::count(name, '(') != std::ranges::count(name, ')')) {
    refuse(fmt::format("\"{}\" is not the name of a kernel", name));
  }
}

}  // namespace

class ProgramState {
 public:
  ProgramState(std::shared_ptr<DeviceState> device, source::Unit unit,
               const CompileOptions& options, bool is_built_ahead = false)
      : device_(std::move(device)),
        source_(std::make_shared<KernelSource>(std::move(unit), options.flags)),
        is_built_ahead_(is_built_ahead) {
    std::ranges::for_each(options.instances, check_kernel_name);
    if (!options.instances.empty() && device_->info().language == Language::opencl) {
      refuse("OpenCL C has no templates to make instances of", "Pass the type in a define.");
    }
    main_ = build(device_->backend(), source_->unit(), source_->flags(), options.instances);
    modules_.push_back(main_.module);
  }

  ProgramState(std::shared_ptr<DeviceState> device, Bundle bundle, Build loaded)
      : device_(std::move(device)),
        main_(std::move(loaded)),
        is_built_ahead_(true),
        modules_{main_.module} {
    auto source = std::make_shared<KernelSource>(std::move(bundle.unit), std::move(bundle.flags));
    source->adopt(std::move(bundle.structs));
    source_ = std::move(source);
  }

  const std::shared_ptr<DeviceState>& device() const { return device_; }
  const Build& main() const { return main_; }

  std::vector<std::string> kernel_names() const {
    std::vector<std::string> names(main_.kernels.size());
    std::ranges::transform(main_.kernels, names.begin(), &backend::Signature::name);
    std::ranges::sort(names);
    return names;
  }

  std::shared_ptr<const KernelState> kernel(const std::string& name) {
    check_kernel_name(name);
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const KernelState>& kernel = kernels_[name];
    if (kernel) return kernel;
    std::unique_ptr<KernelState> found = find(name);
    if (!found) refuse_unknown(name);
    found->source = source_;
    return kernel = std::move(found);
  }

 private:
  bool is_cuda() const { return device_->info().language == Language::cuda; }

  [[noreturn]] void refuse_unknown(const std::string& name) const {
    const std::vector<std::string> names = kernel_names();
    refuse(
        fmt::format("{} has no kernel {}", source_->unit().name(), name),
        fmt::format("It has {}.{}",
                    !names.empty() ? join(names)
                    : is_cuda()    ? "no kernels that are not templates"
                                   : "no kernels",
                    is_built_ahead_ ? " A template's instances have to be listed when it is built."
                    : is_cuda()     ? " A template needs its arguments, as in name<float>, and an "
                                      "overloaded kernel a name of its own."
                                    : ""));
  }

  std::unique_ptr<KernelState> find(const std::string& name) {
    const auto known = std::ranges::find(main_.kernels, without_spaces(name), [](const auto& each) {
      return without_spaces(each.name);
    });
    if (known != main_.kernels.end()) return load_kernel(main_, *known);
    return is_cuda() && !is_built_ahead_ ? request(name) : nullptr;
  }

  /// Compiles the source again to resolve `name`, which may be a template's instance or another
  /// spelling of a known kernel.
  std::unique_ptr<KernelState> request(const std::string& name) {
    Build extra;
    try {
      extra = build(device_->backend(), source_->unit(), source_->flags(), {name}, modules_);
    } catch (const Error& error) {
      // The source compiled before, so the error means that no such kernel exists. Only for a
      // template's instance is the compiler's log worth showing.
      if (error.kind() != Error::Kind::compile || contains(name, "<")) throw;
      return nullptr;
    }
    if (std::unique_ptr<KernelState> kernel = load_kernel(main_, extra.kernels.front()))
      return kernel;
    modules_.push_back(extra.module);
    return load_kernel(extra, extra.kernels.front());
  }

  std::shared_ptr<DeviceState> device_;
  std::shared_ptr<const KernelSource> source_;
  Build main_;
  bool is_built_ahead_ = false;
  std::mutex mutex_;
  // These modules share their __device__ variables.
  std::vector<std::shared_ptr<const backend::Module>> modules_;
  std::map<std::string, std::shared_ptr<const KernelState>> kernels_;
};

std::unique_ptr<KernelState> compile_built_in(DeviceState& device, const EmbeddedFile& file,
                                              std::string_view name, std::string_view defines) {
  const source::Unit unit(file.text, std::string(file.name), {}, {}, split(defines, ';'));
  // NVIDIA's OpenCL prints a count of warnings to the user's terminal, whoever wrote the kernel.
  std::vector<std::string> flags;
  if (device.info().language == Language::opencl) flags.emplace_back("-w");
  const Build built = build(device.backend(), unit, flags, {std::string(name)});
  const auto signature = std::ranges::find(built.kernels, name, &backend::Signature::name);
  auto kernel = signature == built.kernels.end() ? nullptr : load_kernel(built, *signature);
  if (!kernel) fail(Error::Kind::system, fmt::format("the compiler lost the kernel {}", name));
  return kernel;
}

Program compile(const Device& device, source::Unit unit, const CompileOptions& options) {
  const std::shared_ptr<DeviceState>& state = state_of(device);
  return state->attempt([&] {
    return Access::make<Program>(std::make_shared<ProgramState>(state, std::move(unit), options));
  });
}

const KernelState& built_in_kernel(DeviceState& device, const EmbeddedFile& file,
                                   std::string_view name, std::string_view defines) {
  return device.kept_kernel(std::string(name).append(defines),
                            [&] { return compile_built_in(device, file, name, defines); });
}

}  // namespace detail

using detail::Access;
using detail::ProgramState;
using detail::state_of;

Program Device::compile(std::string_view source, const CompileOptions& options) const {
  return detail::compile(*this, state_of(*this)->attempt([&] {
    return source::Unit(source, options.name, {}, options.include_dirs, options.defines);
  }),
                         options);
}

Program Device::compile_file(const std::string& path, const CompileOptions& options) const {
  return detail::compile(*this, state_of(*this)->attempt([&] {
    return source::Unit::from_file(path, options.include_dirs, options.defines);
  }),
                         options);
}

Program Device::load(const BuiltKernels& kernels) const {
  const std::shared_ptr<detail::DeviceState>& state = state_of(*this);
  return state->attempt([&] {
    detail::Bundle bundle = detail::decode_bundle(kernels.bytes);
    if (std::optional<detail::Build> loaded = load_best(state->backend(), bundle))
      return Access::make<Program>(
          std::make_shared<ProgramState>(state, std::move(bundle), std::move(*loaded)));
    const CompileOptions options{.flags = bundle.flags, .instances = bundle.instances};
    return Access::make<Program>(
        std::make_shared<ProgramState>(state, std::move(bundle.unit), options, true));
  });
}

Kernel Program::kernel(std::string_view name) const {
  ProgramState& program = *state_of(*this, "Program");
  return program.device()->attempt(
      [&] { return Access::make<Kernel>(program.kernel(std::string(name)), program.device()); });
}

std::vector<std::string> Program::kernel_names() const {
  return state_of(*this, "Program")->kernel_names();
}
const std::string& Program::log() const { return state_of(*this, "Program")->main().log; }
bool Program::from_cache() const { return state_of(*this, "Program")->main().from_cache; }

}  // namespace ferry
