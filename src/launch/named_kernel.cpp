#include "launch/named_kernel.hpp"

#include <algorithm>
#include <exception>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "launch/parameter_names.hpp"
#include "runtime/kernel.hpp"
#include "runtime/kernel_source.hpp"
#include "source/host_code.hpp"
#include "source/tokens.hpp"

namespace ferry::launch {
namespace {

/// Whether the tokens of `phrase` stand in a row, outside comments.
bool has(const source::Unit& unit, std::initializer_list<std::string_view> phrase) {
  return std::ranges::any_of(unit.texts(), [&](std::string_view text) {
    const source::Tokens tokens(text, source::Tokens::Stage::raw);
    return !std::ranges::search(tokens, phrase, {}, &source::Token::text).empty();
  });
}

enum class Where { own_body, all_but_other_kernels };

/// Like the overload above, within one part of the source. A kernel that a macro defines has no
/// body of its own.
bool has(const source::Unit& unit, std::string_view kernel, Where where,
         std::initializer_list<std::string_view> phrase) {
  return std::ranges::any_of(unit.texts(), [&](std::string_view text) {
    const source::Tokens tokens(text, source::Tokens::Stage::raw);
    const std::vector<KernelDefinition> kernels = find_kernels(tokens);
    for (auto at = tokens.begin(); at != tokens.end(); ++at) {
      at = std::ranges::search(at, tokens.end(), phrase.begin(), phrase.end(), {},
                               &source::Token::text)
               .begin();
      if (at == tokens.end()) break;
      const auto owner = std::ranges::find_if(kernels, [&](const KernelDefinition& each) {
        return each.body.holds(static_cast<std::size_t>(at - tokens.begin()));
      });
      if (owner == kernels.end() ? where == Where::all_but_other_kernels
                                 : owner->name == unqualified(kernel))
        return true;
    }
    return false;
  });
}

bool may_have_rows(const source::Unit& unit, std::string_view kernel) {
  const auto uses = [&](std::initializer_list<std::string_view> phrase) {
    return has(unit, kernel, Where::all_but_other_kernels, phrase);
  };
  return uses({"threadIdx", ".", "y"}) || uses({"blockIdx", ".", "y"}) ||
         std::ranges::any_of(
             std::array{"get_global_id", "get_group_id", "ferry_global_index", "ferry_block_index"},
             [&](const char* function) {
               return uses({function, "(", "1", ")"});
             });
}

/// Returns Language::none for a source that suits both CUDA and OpenCL.
Language language_of(const source::Unit& unit) {
  if (has(unit, {"FERRY_KERNEL"})) return Language::none;
  if (unit.name().ends_with(".cl")) return Language::opencl;
  if (unit.name().ends_with(".cu") || has(unit, {"__global__"})) return Language::cuda;
  return has(unit, {"__kernel"}) || has(unit, {"kernel", "void"}) ? Language::opencl
                                                                  : Language::cuda;
}

const char* name_of(Language language) {
  return language == Language::opencl ? "OpenCL C" : "CUDA C++";
}

bool can_run(const DeviceInfo& device, Language language) {
  return device.language != Language::none &&
         (language == Language::none || language == device.language);
}

Device choose_device(Language language, const std::string& preferred) {
  const std::string wish = preferred.empty() ? environment("FERRY_DEVICE") : preferred;
  if (!wish.empty()) {
    if (Device device = Device::open(wish); can_run(device.info(), language)) return device;
  }
  const Inventory inventory = list_devices();
  std::vector<DeviceInfo> able = inventory.devices;
  std::erase_if(able, [&](const DeviceInfo& device) { return !can_run(device, language); });
  std::ranges::stable_partition(able, [](const DeviceInfo& device) {
    return device.kind != DeviceInfo::Kind::cpu && !device.simulated;
  });
  std::exception_ptr first_failure;
  for (const DeviceInfo& device : able) {
    try {
      return Device::open(device.id);
    } catch (const Error& error) {
      // A bad setting would fail on the next device too, but a busy or full device is skipped.
      if (error.kind() == Error::Kind::bad_argument) throw;
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
  const bool needs_opencl = language == Language::opencl;
  const auto absent = std::ranges::find(inventory.unavailable, needs_opencl ? "opencl" : "cpu",
                                        &Inventory::Unavailable::backend);
  fail(Error::Kind::unavailable,
       fmt::format("no device here runs {}{}", name_of(language),
                   absent == inventory.unavailable.end() ? "" : ": " + absent->reason));
}

std::string only_kernel(const Program& program, const std::string& file) {
  const std::vector<std::string> names = program.kernel_names();
  if (names.size() == 1) return names.front();
  if (names.empty())
    refuse(file + " has no kernel",
           "If it has a template, name an instance, as in --kernel 'scale<float>'.");
  refuse(fmt::format("{} has {}: {}", file, counted(names.size(), "kernel"), join(names)),
         fmt::format("Choose one, as in --kernel '{}'.", names.front()));
}

}  // namespace

std::pair<Program, bool> compile_device_code(const Device& device, const source::Unit& unit,
                                             std::string_view kernel,
                                             const CompileOptions& options) {
  try {
    return {detail::compile(device, unit, options), false};
  } catch (const Error& error) {
    const bool is_of_source =
        error.kind() == Error::Kind::compile || error.kind() == Error::Kind::unsupported;
    if (!is_of_source || device.info().language != Language::cuda) throw;
  }
  try {
    return {detail::compile(device, unit.device_code(kernel), options), true};
  } catch (const Error& error) {
    Error::Details details = error.details();
    if (details.advice.empty() &&
        std::ranges::any_of(unit.system_includes(), source::is_librarys_header))
      details.advice =
          "Libraries such as PyTorch are left out of a launch, so the kernel cannot use their "
          "types or macros.";
    throw Error(details);
  }
}

NamedKernel name_parameters(const Device& device, Kernel kernel) {
  const source::Unit& unit = detail::Access::state(kernel)->source->unit();
  backend::Signature signature = detail::Access::state(kernel)->signature;
  std::vector<backend::Parameter>& parameters = signature.parameters;
  const std::optional<Names> names =
      device.info().language == Language::cuda &&
              std::ranges::count(parameters, "", &backend::Parameter::name) != 0
          ? parameter_names(unit, signature.name, parameters.size())
          : std::nullopt;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (names) parameters[i].name = (*names)[i];
    if (parameters[i].name.empty()) parameters[i].name = fmt::format("arg{}", i + 1);
  }
  return {.device = device,
          .kernel = std::move(kernel),
          .signature = signature,
          .may_have_rows = may_have_rows(unit, signature.name),
          .has_dynamic_array = has(unit, signature.name, Where::own_body, {"extern", "__shared__"}),
          .is_opencl_c = language_of(unit) == Language::opencl};
}

NamedKernel load_kernel(const KernelChoice& choice, const CompileOptions& options,
                        const std::string& preferred) {
  thread_count();  // A bad FERRY_THREADS would otherwise show only as a device that is missing.
  const source::Unit unit =
      source::Unit::from_file(choice.file, options.include_dirs, options.defines);
  const Language language = language_of(unit);
  const Device device =
      choice.device.empty() ? choose_device(language, preferred) : Device::open(choice.device);
  if (device.info().language != Language::none && !can_run(device.info(), language)) {
    refuse(
        fmt::format("{} is {}, which {} does not run", choice.file, name_of(language), device.id()),
        "Leave the device out, or write the kernel with <ferry/kernel.h>, which serves all.");
  }
  const auto [program, lacks_host_code] = compile_device_code(device, unit, choice.name, options);
  NamedKernel named = name_parameters(
      device,
      program.kernel(choice.name.empty() ? only_kernel(program, choice.file) : choice.name));
  named.lacks_host_code = lacks_host_code;
  return named;
}

}  // namespace ferry::launch
