#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "source/unit.hpp"

namespace ferry::detail {

struct StructSize {
  std::string name;  ///< As the host's compiler spells it.
  std::size_t bytes;
};

/// A Mirror, as a launch sees it.
struct GraphArgument {
  Region root;
  std::string root_name;
  /// A root that is one object, as of the last push or pull: for a kernel that takes it by value.
  std::vector<std::byte> root_value;
  /// The types below the root.
  std::vector<StructSize> structs;
  bool has_offsets = false;
};

[[noreturn]] void refuse_struct_size(std::string_view name, std::size_t on_host,
                                     std::size_t in_kernel);

/// A program's source, which tells what its signatures do not: whether it agrees with a graph.
class KernelSource {
 public:
  KernelSource(source::Unit unit, std::vector<std::string> flags);

  const source::Unit& unit() const { return unit_; }
  const std::vector<std::string>& flags() const { return flags_; }

  /// The first use of a type compiles a probe.
  void require_agreement(backend::Device& device, const GraphArgument& graph) const;

 private:
  bool mentions(std::string_view word) const;
  std::string spelling_of(const std::string& name, Language language) const;
  void probe(backend::Device& device, std::span<const StructSize> structs) const;

  source::Unit unit_;
  std::vector<std::string> flags_;
  bool follows_offsets_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::size_t> sizes_;  // 0 where the source has no such struct.
};

}  // namespace ferry::detail
