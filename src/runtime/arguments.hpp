#pragma once

#include <array>
#include <cstdint>
#include <ferry/detail/argument.hpp>
#include <span>

#include "runtime/kernel.hpp"

namespace ferry::detail {

/// A launch's arguments, checked against the kernel's signature and converted for the backend.
/// Every launch makes one, so it allocates only to report an error or to check a struct type for
/// the first time.
class BoundArguments {
 public:
  /// Shared arrays are laid out after the first `shared_bytes`.
  BoundArguments(const DeviceState& device, const KernelState& kernel,
                 std::span<const Argument> arguments, std::size_t shared_bytes);
  BoundArguments(const BoundArguments&) = delete;
  BoundArguments& operator=(const BoundArguments&) = delete;

  std::span<const backend::Binding> bindings() const { return {bindings_.data(), count_}; }
  std::size_t shared_bytes() const { return shared_bytes_; }

 private:
  // These bind argument number count_. If one refuses, the constructor names the argument.
  backend::Binding bind_value(const backend::Parameter& parameter, const Argument& argument);
  backend::Binding bind_buffer(const backend::Parameter& parameter, const Argument& argument) const;
  backend::Binding bind_shared(const backend::Parameter& parameter, const Argument& argument);
  backend::Binding bind_mirror(const backend::Parameter& parameter,
                               const GraphArgument& graph) const;
  backend::Binding bind(const backend::Parameter& parameter, const Argument& argument);

  void require_views_apart() const;

  const DeviceState& device_;
  const KernelState& kernel_;
  std::size_t shared_bytes_;
  std::size_t count_ = 0;
  std::array<backend::Binding, backend::max_arguments> bindings_;
  std::array<std::uint64_t, backend::max_arguments> converted_;
};

}  // namespace ferry::detail
