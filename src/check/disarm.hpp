#pragma once

#include <cstdint>

namespace ferry::check {

/// Moves a host pointer to an unmapped address, so that a kernel that uses it faults. Linux maps a
/// process's memory near both ends of the address space and at two thirds of it, and flipping one
/// bit takes any of those into a gap. Differences between pointers are preserved, and a second call
/// restores the original.
inline void* disarmed(const void* address) {
  constexpr std::uintptr_t flipped = std::uintptr_t{1} << 46;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) ^ flipped);
}

}  // namespace ferry::check
