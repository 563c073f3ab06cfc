#pragma once

#include <algorithm>
#include <bit>
#include <ferry/detail/argument.hpp>

#include "runtime/kernel.hpp"
#include "runtime/region.hpp"

// What every built-in operation needs in order to reach its data.
namespace ferry::ops {

using detail::DeviceState;
using detail::Region;

/// Whether a device runs an operation's CPU form, and not its kernels.
inline bool runs_on_host(const DeviceInfo& device) { return device.backend == "cpu"; }

inline std::byte* host_address(const Region& region) {
  return static_cast<std::byte*>(region.allocation->memory->native()) + region.byte_offset;
}

/// A built-in kernel takes a whole allocation and a byte offset, so that it works on any view:
/// OpenCL passes a view itself only if it is widely aligned.
class Operand {
 public:
  explicit Operand(const Region& region)
      : allocation_(detail::whole_allocation(region)), offset_(region.byte_offset) {}

  detail::Argument bytes() const {
    return {
        .kind = detail::Argument::Kind::buffer, .type = allocation_.type, .region = &allocation_};
  }
  detail::Argument offset() const { return detail::to_argument(offset_); }

 private:
  Region allocation_;
  std::size_t offset_;
};

/// The largest power of two, up to `wanted`, that a one-dimensional block may have.
inline std::size_t block_threads(std::size_t wanted, const DeviceInfo& device) {
  return std::bit_floor(std::min({wanted, device.max_block_threads, device.max_block.x}));
}

}  // namespace ferry::ops
