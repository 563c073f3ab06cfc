#include "runtime/kernel_source.hpp"

#include <algorithm>
#include <ferry/device.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/struct_probe.hpp"

namespace ferry::detail {
namespace {

bool mentions_offsets(std::string_view text) {
  constexpr std::array names{"FERRY_POINTER", "FERRY_ARRAY",      "FERRY_OFFSETS",
                             "FERRY_SPAN",    "FERRY_UNIQUE_PTR", "FERRY_SHARED_PTR"};
  return std::ranges::any_of(names, [&](const char* name) { return contains(text, name); });
}

/// Turns "struct geometry::Mesh" into "Mesh".
std::string_view unqualified(std::string_view name) {
  return name.substr(name.find_last_of(": ") + 1);
}

bool is_users_struct(const backend::Parameter& parameter) {
  return parameter.type.kind == ElementType::Kind::structure && parameter.type.size != 0 &&
         !backend::built_in_type(parameter.type_name);
}

}  // namespace

KernelSource::KernelSource(source::Unit unit, std::vector<std::string> flags)
    : unit_(std::move(unit)),
      flags_(std::move(flags)),
      follows_offsets_(std::ranges::any_of(unit_.texts(), mentions_offsets)) {}

const std::vector<source::StructDefinition>& KernelSource::definitions() const {
  if (!definitions_) definitions_ = source::find_structs(unit_);
  return *definitions_;
}

/// Falls back on the unqualified name if that is unambiguous, since the host may declare the struct
/// in another namespace than the kernel does.
const source::StructDefinition* KernelSource::find_definition(std::string_view name) const {
  const Definition* best = nullptr;
  bool is_ambiguous = false;
  for (const Definition& each : definitions()) {
    if (each.name == name) return &each;
    if (unqualified(each.name) != unqualified(name)) continue;
    is_ambiguous = is_ambiguous || (best && best->name != each.name);
    best = &each;
  }
  return is_ambiguous ? nullptr : best;
}

source::StructDefinition KernelSource::definition_of(const backend::Parameter& parameter) const {
  if (const Definition* const found = find_definition(parameter.type_name)) return *found;
  return {parameter.type_name, parameter.type_name};
}

void KernelSource::probe(backend::Device& device, std::vector<Definition> wanted) const {
  std::erase_if(wanted, [&](const Definition& each) { return structs_.contains(each.spelling); });
  if (wanted.empty()) return;
  std::vector<KernelStruct> answers(wanted.size());
  if (may_compile_) {
    // The checker would object to the probe, which copies padding, and `cpu` has the same layouts.
    const auto cpu = device.info().backend == "sim" ? state_of(Device::open("cpu")) : nullptr;
    answers = probe_structs(cpu ? cpu->backend() : device, unit_, flags_, wanted);
  }
  for (std::size_t i = 0; i < wanted.size(); ++i)
    structs_[wanted[i].spelling] = std::move(answers[i]);
}

void KernelSource::compare_members(backend::Device& device, const backend::Parameter& parameter,
                                   std::function<void(void*)> mark) const {
  if (!is_users_struct(parameter)) return;
  const Definition definition = definition_of(parameter);
  probe(device, {definition});
  require_same_layout({definition.name, parameter.type.size, std::move(mark)},
                      structs_.at(definition.spelling));
}

void KernelSource::require_agreement(backend::Device& device, const backend::Parameter& parameter,
                                     MarkStruct mark) const {
  const std::pair<const void*, const void*> pair{&parameter, reinterpret_cast<const void*>(mark)};
  const std::lock_guard lock(mutex_);
  if (agreed_.contains(pair)) return;
  compare_members(device, parameter, mark);
  agreed_.insert(pair);
}

void KernelSource::require_agreement(backend::Device& device, const backend::Parameter& parameter,
                                     std::string_view marked) const {
  const std::lock_guard lock(mutex_);
  compare_members(device, parameter, [&](void* bytes) {
    marked.copy(static_cast<char*>(bytes), parameter.type.size);
  });
}

void KernelSource::require_agreement(backend::Device& device, const backend::Parameter& parameter,
                                     const GraphArgument& graph) const {
  if (graph.has_offsets && !follows_offsets_) {
    refuse(
        "this device has no shared virtual memory, so the Mirror holds offsets, and the source "
        "would take them for pointers",
        "Declare the members with FERRY_POINTER and read them with ferry_follow, from "
        "<ferry/kernel.h>.");
  }
  const std::lock_guard lock(mutex_);
  if (agreed_.contains({&parameter, graph.layout})) return;

  std::vector<const HostStruct*> hosts;
  std::vector<Definition> wanted;
  for (const HostStruct& host : graph.structs) {
    const bool is_root = &host == &graph.structs.front();
    const Definition* const found = is_root ? nullptr : find_definition(host.name);
    if (is_root ? !is_users_struct(parameter) : !found) continue;
    hosts.push_back(&host);
    wanted.push_back(is_root ? definition_of(parameter) : *found);
  }
  probe(device, wanted);
  for (std::size_t i = 0; i < hosts.size(); ++i)
    require_same_layout(*hosts[i], structs_.at(wanted[i].spelling));
  agreed_.insert({&parameter, graph.layout});
}

KernelStructs KernelSource::describe_all(backend::Device& device,
                                         const std::vector<backend::Signature>& kernels) const {
  const std::lock_guard lock(mutex_);
  std::vector<Definition> wanted = definitions();
  std::erase_if(wanted, [](const Definition& each) { return each.members.empty(); });
  for (const backend::Signature& kernel : kernels) {
    for (const backend::Parameter& parameter : kernel.parameters) {
      if (is_users_struct(parameter)) wanted.push_back(definition_of(parameter));
    }
  }
  probe(device, wanted);
  return structs_;
}

void KernelSource::adopt(KernelStructs structs) {
  structs_ = std::move(structs);
  may_compile_ = false;
}

}  // namespace ferry::detail
