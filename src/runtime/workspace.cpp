#include "runtime/workspace.hpp"

#include <bit>

#include "core/arithmetic.hpp"
#include "runtime/allocation.hpp"

namespace ferry::detail {

Workspace::Lease Workspace::lease(DeviceState& device, std::size_t bytes) {
  constexpr std::size_t least_kept = 64 * kib;
  constexpr std::size_t most_kept = 64 * mib;
  constexpr ElementType bytes_type = element_type_of<unsigned char>();
  if (bytes > most_kept) return {{}, allocate_for_device(device, bytes, bytes_type)};

  std::unique_lock lock(mutex_);
  if (kept_.bytes() < bytes) {
    kept_ = allocate_for_device(device, std::bit_ceil(std::max(bytes, least_kept)), bytes_type);
  }
  return {std::move(lock), kept_};
}

}  // namespace ferry::detail
