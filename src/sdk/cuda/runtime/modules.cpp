#include "sdk/cuda/runtime/modules.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>

#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/cuda/runtime/status.hpp"

namespace ferry::cudart {
namespace {

using ferry_sim::Module;
using ferry_sim::Variable;
using Shadows = std::span<const ferry_sim::Shadow>;

/// Several units may define one template's instance, so there may be several entries for a key.
struct Registry {
  template <class Item>
  using ByHostAddress = std::multimap<const void*, std::pair<Item*, const Module*>>;

  std::mutex mutex;
  std::vector<const Module*> modules;
  ByHostAddress<ferry_sim::Kernel> kernels;
  ByHostAddress<const Variable> variables;
};

Registry& registry() {
  static auto* const kept = new Registry;  // Never destroyed: a program's destructors may need it.
  return *kept;
}

auto& look_up(const auto& entries, const void* host, cudaError_t otherwise) {
  const std::lock_guard lock(registry().mutex);
  const auto found = entries.lower_bound(host);
  require(found != entries.end() && found->first == host, otherwise);
  return *found->second.first;
}

AllocationInfo::Kind kind_of(const Variable& variable) {
  return variable.space == Variable::Space::managed ? AllocationInfo::Kind::managed_variable
                                                    : AllocationInfo::Kind::variable;
}

void add_module(const Module& module, Shadows shadows) {
  std::map<const void*, const void*> hosts;
  for (const auto& [host, device] : shadows) hosts[device] = host;
  const auto host_of = [&](const void* device) {
    const auto found = hosts.find(device);
    return found == hosts.end() ? nullptr : found->second;
  };
  for (const Variable& variable : module.variables.items()) {
    allocations().add(
        {static_cast<std::byte*>(variable.address), variable.bytes, kind_of(variable)});
    if (checker()) checker()->add_variable(variable, host_of(variable.address));
  }
  const std::lock_guard lock(registry().mutex);
  registry().modules.push_back(&module);
  for (ferry_sim::Kernel* const kernel : module.kernels.items()) {
    if (const void* const stub = host_of(kernel))
      registry().kernels.insert({stub, {kernel, &module}});
  }
  for (const Variable& variable : module.variables.items()) {
    if (const void* const shadow = host_of(variable.address))
      registry().variables.insert({shadow, {&variable, &module}});
  }
}

/// Clang's parallel regions run on LLVM's OpenMP runtime. If GCC's comes before that in a process,
/// it answers omp_get_thread_num(), with 0 in every thread.
bool mixes_openmp_runtimes() {
  Dl_info starts_threads{};
  Dl_info numbers_threads{};
  return dladdr(dlsym(RTLD_DEFAULT, "__kmpc_fork_call"), &starts_threads) != 0 &&
         dladdr(dlsym(RTLD_DEFAULT, "omp_get_thread_num"), &numbers_threads) != 0 &&
         starts_threads.dli_fbase != numbers_threads.dli_fbase;
}

void remove_module(const Module& module) {
  const auto is_its = [&](const auto& entry) { return entry.second.second == &module; };
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().modules, &module);
  std::erase_if(registry().kernels, is_its);
  std::erase_if(registry().variables, is_its);
}

}  // namespace

ferry_sim::Kernel& kernel_at(const void* stub) {
  return look_up(registry().kernels, stub,
                 stub ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction);
}

const Variable& variable_at(const void* shadow) {
  return look_up(registry().variables, shadow, cudaErrorInvalidSymbol);
}

void reload_modules() {
  const std::lock_guard lock(registry().mutex);
  for (const Module* const module : registry().modules) {
    for (const Variable& variable : module->variables.items()) {
      if (variable.space == Variable::Space::literal) continue;
      variable.initial_value ? std::memcpy(variable.address, variable.initial_value, variable.bytes)
                             : std::memset(variable.address, 0, variable.bytes);
    }
  }
}

}  // namespace ferry::cudart

extern "C" {
#pragma GCC visibility push(default)

void ferry_register_module(const ferry_sim::Module* module, const ferry_sim::Shadow* shadows,
                           std::size_t count) {
  if (const auto missing = ferry::executor::missing_instructions(*module)) {
    fmt::print(stderr,
               "ferry: this program was built for a processor with {}, which this one lacks. "
               "Build it again here.\n",
               *missing);
    _exit(2);
  }
  // An embedded extension is built without OpenMP, so the process's OpenMP runtimes do not affect
  // it.
  if (!ferry::cudart::embedded() && ferry::cudart::mixes_openmp_runtimes()) {
    fmt::print(stderr,
               "ferry: this program has two OpenMP runtimes, GCC's and LLVM's. Configure and link "
               "it under ferry exec, which gives it only LLVM's.\n");
    _exit(2);
  }
  ferry::cudart::add_module(*module, {shadows, count});
}

void ferry_unregister_module(const ferry_sim::Module* module) {
  ferry::cudart::remove_module(*module);
}

#pragma GCC visibility pop
}
