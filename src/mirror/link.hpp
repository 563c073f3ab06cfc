#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/detail/layout.hpp>
#include <vector>

#include "core/element.hpp"
#include "core/host.hpp"

namespace ferry::mirror {

using detail::Layout;
using detail::Member;
using detail::Reading;

template <class T>
using Table = std::vector<T, HostAllocator<T>>;

/// Host addresses are numbers here, since those of different objects are compared and subtracted.
using Address = std::uintptr_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline std::byte* bytes_at(Address address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline bool is_optional(const Member& member) {
  return member.wrapper == Member::Wrapper::optional;
}

inline bool is_container(const Member& member) {
  return member.kind == Member::Kind::array || member.kind == Member::Kind::vector ||
         is_optional(member);
}

/// Where the member starts in its object, which for an optional is before its slot.
inline std::size_t start_of(const Member& member) {
  return member.offset - (is_optional(member) ? member.target().type.size : 0);
}

/// One pointer in a graph, as it was when host and device last agreed. The first link of a graph
/// leads to its roots, and has no slot.
struct Link {
  const Member* member;
  Address owner;  ///< The object that has the count.
  Address slot;   ///< The host address of the pointer itself.
  Address target;
  std::size_t count;
  std::size_t target_offset;      ///< The target's offset in the device's copy.
  std::uint32_t parent;           ///< The link by which the walk came to this one.
  std::uint32_t index : 31;       ///< The index among pointers that share a count.
  std::uint32_t is_unlinked : 1;  ///< The root no longer reaches it, and `parent` means nothing.

  Reading read() const {
    if (is_unlinked && member->kind == Member::Kind::many) {
      // The count may lie in an object that the host has unlinked and freed, so it is not read.
      const auto* const now = load<const void*>(bytes_at(slot));
      return {now, address_of(now) == target ? count : 0};
    }
    return member->read ? member->read(bytes_at(owner), bytes_at(slot), index)
                        : Reading{nullptr, 0};
  }
  bool agrees_with(const Reading& now) const {
    return address_of(now.target) == target && now.count == count && now.used <= count;
  }
  std::size_t bytes() const { return count == 0 ? 0 : count * member->target().type.size; }
};

using Links = Table<Link>;

constexpr std::size_t max_links = INT32_MAX;

}  // namespace ferry::mirror
