#pragma once

#include <ferry/detail/argument.hpp>
#include <string>

#include "runtime/allocation.hpp"
#include "runtime/kernel.hpp"

// What every built-in operation needs in order to reach its data.
namespace ferry::ops {

using detail::DeviceState;
using detail::Region;

/// Whether a device runs an operation's CPU form, and not its kernels.
inline bool runs_on_host(const DeviceInfo& device) { return device.backend == "cpu"; }

inline void require_kernels(const DeviceInfo& device, std::string_view operation) {
  if (device.language != Language::none) return;
  fail(Error::Kind::unsupported, fmt::format("{}: Ferry has no kernels for this device", operation),
       "Run your own, or the vendor's, on the handles of <ferry/native.hpp>.");
}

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

/// What a kernel calls an unsigned word of 1, 2, 4, 8 or 16 bytes.
inline std::string word_type(std::size_t bytes) {
  return bytes == 16 ? "uint4" : "ferry_u" + std::to_string(bytes * 8);
}

}  // namespace ferry::ops
