#pragma once

#include <ferry/detail/layout.hpp>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "runtime/struct_layout.hpp"
#include "source/structs.hpp"

namespace ferry::detail {

/// A Mirror, as a launch sees it.
struct GraphArgument {
  Region root;
  const Layout* layout;
  /// The root's type, and then the structs below it.
  std::vector<HostStruct> structs;
  /// A root that is one object, as of the last push or pull: for a kernel that takes it by value.
  std::vector<std::byte> root_value{};
  bool has_offsets = false;
};

/// By a spelling of each.
using KernelStructs = std::map<std::string, KernelStruct>;

/// A program's source, which tells what its signatures do not: whether its structs are the host's.
/// The first use of a struct compiles a probe.
class KernelSource {
 public:
  KernelSource(source::Unit unit, std::vector<std::string> flags);

  const source::Unit& unit() const { return unit_; }
  const std::vector<std::string>& flags() const { return flags_; }

  /// The two have one size.
  void require_agreement(backend::Device& device, const backend::Parameter& parameter,
                         MarkStruct mark) const;
  void require_agreement(backend::Device& device, const backend::Parameter& parameter,
                         const GraphArgument& graph) const;

  /// All that a launch of these kernels may ask about, for a machine that cannot compile.
  KernelStructs describe_all(backend::Device& device,
                             const std::vector<backend::Signature>& kernels) const;
  /// From then on, it compiles nothing.
  void adopt(KernelStructs structs);

 private:
  using Definition = source::StructDefinition;

  const std::vector<Definition>& definitions() const;
  const Definition* find_definition(std::string_view name) const;
  Definition definition_of(const backend::Parameter& parameter) const;
  void probe(backend::Device& device, std::vector<Definition> wanted) const;

  source::Unit unit_;
  std::vector<std::string> flags_;
  bool follows_offsets_;
  bool may_compile_ = true;

  mutable std::mutex mutex_;
  mutable std::optional<std::vector<Definition>> definitions_;
  mutable KernelStructs structs_;
  /// Each parameter with a host's type that it is known to agree with.
  mutable std::set<std::pair<const void*, const void*>> agreed_;
};

}  // namespace ferry::detail
