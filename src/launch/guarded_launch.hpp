#pragma once

#include <ferry/buffer.hpp>
#include <map>

#include "backends/backend.hpp"
#include "core/poison.hpp"
#include "launch/named_kernel.hpp"
#include "launch/values.hpp"
#include "report/finding.hpp"

namespace ferry::launch {

/// What the memory that a kernel should not read holds before a run.
struct Fills {
  std::optional<std::byte> outputs = poison;  ///< If empty, the outputs are left as they are.
  std::byte guards = poison;
};

/// A kernel with its arguments on the device, each array between two guard bands.
class GuardedLaunch {
 public:
  GuardedLaunch(const NamedKernel& kernel, std::vector<LaunchValue> values, const Grid& grid);

  const NamedKernel& kernel() const { return kernel_; }
  const std::vector<LaunchValue>& values() const { return values_; }
  const backend::Geometry& geometry() const { return geometry_; }

  /// Runs from fresh inputs, waits, and returns the kernel's seconds. Only the first run may print.
  double run(const Fills& fills);
  /// On sim, runs without filling the outputs and then downloads them, so that the checker sees any
  /// read of an unwritten output, or an unset value that is copied to one. It has to be the first
  /// run.
  void run_for_checker();
  /// On sim, runs once more to see which thread is the last to store to that byte of an array.
  std::optional<check::Party> find_writer(std::size_t position, std::size_t byte);
  /// Only queues the kernel.
  void launch() const;

  /// Whether the kernel is allowed to write this parameter's array.
  bool is_writable(std::size_t position) const;
  View<std::byte> view(std::size_t position) const;
  NdArray download(std::size_t position) const;

  struct Overrun {
    std::size_t position;
    bool is_after;
    std::size_t elements;
    std::size_t farthest;  ///< 1 is the element next to the array.
  };

  /// The stores to guard bands in the last run.
  std::vector<Overrun> overruns() const;

 private:
  struct Slot {
    Buffer<std::byte> buffer;
    std::size_t guard_bytes;
    detail::Region region;
  };

  std::byte guard_byte(std::size_t position) const;
  View<std::byte> guard(std::size_t position, bool is_after) const;

  const NamedKernel& kernel_;
  std::vector<LaunchValue> values_;
  Grid grid_;
  mutable std::map<std::size_t, Slot> slots_;
  std::vector<detail::Argument> arguments_;
  backend::Geometry geometry_{};
  Fills fills_;
  bool has_run_ = false;
};

}  // namespace ferry::launch
