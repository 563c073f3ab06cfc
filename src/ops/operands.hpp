#pragma once

#include <algorithm>
#include <bit>
#include <ferry/detail/argument.hpp>
#include <ferry/ops.hpp>
#include <ferry/shape.hpp>
#include <string>

#include "core/number_types.hpp"
#include "core/text.hpp"
#include "runtime/allocation.hpp"
#include "runtime/kernel.hpp"

// What every built-in operation needs in order to reach its data.
namespace ferry::ops {

using detail::DeviceState;
using detail::NumericRegion;
using detail::Region;

/// The most that one access of a kernel's thread moves.
constexpr std::size_t widest_access = 16;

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

/// An operation that goes element by element can work in place, but not on a shifted input.
inline void require_in_place_or_apart(const Region& out, const Region& in, std::string_view what) {
  const bool is_in_place = detail::distance(out, in) == 0 && out.type.size == in.type.size;
  if (detail::overlap(out, in) && !is_in_place) {
    refuse(fmt::format("{} and the output overlap in part", what),
           "The output may be an input itself, or lie apart from it.");
  }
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

/// Returns a power-of-two block size for a kernel that works with any.
inline std::size_t block_threads(const detail::KernelState& kernel) {
  return std::bit_floor(std::min<std::size_t>(kernel.limits.max_block_threads, 256));
}

/// What a kernel calls an unsigned word of 1, 2, 4, 8 or 16 bytes.
inline std::string word_type(std::size_t bytes) {
  return bytes == 16 ? "uint4" : "ferry_u" + std::to_string(bytes * 8);
}

/// Refuses an array whose number of elements differs from the shape's.
inline void require_count(const Region& region, const Shape& shape, std::string_view what) {
  if (region.count == element_count(shape)) return;
  refuse(fmt::format("{} has {}, and {} is {}: sizes differ", what,
                     counted(region.count, "element"), to_string(shape), element_count(shape)));
}

}  // namespace ferry::ops
