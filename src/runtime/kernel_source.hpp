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
  /// The bytes of a single root object as of the last push or pull, for a kernel that takes the
  /// root by value.
  std::vector<std::byte> root_value{};
  bool has_offsets = false;
};

/// The layouts of a source's structs, keyed by how the source spells each type.
using KernelStructs = std::map<std::string, KernelStruct>;

/// A program's source, kept to check what signatures cannot show: whether a kernel's structs have
/// the same layout as the host's. The first use of a struct compiles a probe kernel.
class KernelSource {
 public:
  KernelSource(source::Unit unit, std::vector<std::string> flags);

  const source::Unit& unit() const { return unit_; }
  const std::vector<std::string>& flags() const { return flags_; }

  /// Refuses a host struct whose layout differs from the parameter's. The caller has checked that
  /// their sizes match.
  void require_agreement(backend::Device& device, const backend::Parameter& parameter,
                         MarkStruct mark) const;
  /// For a struct that no C++ compiler has seen, such as NumPy's, given its marked bytes.
  void require_agreement(backend::Device& device, const backend::Parameter& parameter,
                         std::string_view marked) const;
  void require_agreement(backend::Device& device, const backend::Parameter& parameter,
                         const GraphArgument& graph) const;

  /// Probes every struct that a launch of these kernels may check, for use on a machine that has no
  /// compiler.
  KernelStructs describe_all(backend::Device& device,
                             const std::vector<backend::Signature>& kernels) const;
  /// Takes the result of describe_all(). From then on, this object compiles no probe.
  void adopt(KernelStructs structs);

 private:
  using Definition = source::StructDefinition;

  const std::vector<Definition>& definitions() const;
  const Definition* find_definition(std::string_view name) const;
  Definition definition_of(const backend::Parameter& parameter) const;
  void compare_members(backend::Device& device, const backend::Parameter& parameter,
                       std::function<void(void*)> mark) const;
  void probe(backend::Device& device, std::vector<Definition> wanted) const;

  source::Unit unit_;
  std::vector<std::string> flags_;
  bool follows_offsets_;
  bool may_compile_ = true;

  mutable std::mutex mutex_;
  mutable std::optional<std::vector<Definition>> definitions_;
  mutable KernelStructs structs_;
  /// The pairs of a parameter and a host type that are already known to agree.
  mutable std::set<std::pair<const void*, const void*>> agreed_;
};

}  // namespace ferry::detail
