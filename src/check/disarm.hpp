#pragma once

#include <cstdint>

namespace ferry::check {

/// Linux puts a process's memory near the ends and at two thirds of its addresses. This moves any
/// of that into a gap, and keeps differences between pointers. To do it again undoes it.
inline void* disarmed(const void* address) {
  constexpr std::uintptr_t flipped = std::uintptr_t{1} << 46;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) ^ flipped);
}

}  // namespace ferry::check
