#pragma once

#include <tuple>
#include <type_traits>

// Describes a type's pointers to a Mirror, from outside the type:
//
//   template <> inline constexpr auto ferry::pointers<Mesh> =
//       ferry::describe(ferry::many(&Mesh::vertices, &Mesh::count), ferry::one(&Mesh::material));
//
// Each member may also be a fixed array of what its function takes.
namespace ferry {
namespace detail {

// Tags that take the place of a count in a member's description.
struct Single {};
struct OwnCount {};
struct ByValue {};
struct Untouched {};
struct NotPointers {};

template <class Pointer, class Count, class Each = NotPointers>
struct Described {
  Pointer member;
  Count count;
  Each each_count{};

  /// Declares that the elements are pointers themselves, each to one object or null.
  constexpr auto each() const { return each(Single{}); }
  /// Declares that the elements are pointers themselves, each to `element_count` objects.
  template <class ElementCount>
  constexpr Described<Pointer, Count, ElementCount> each(ElementCount element_count) const {
    static_assert(std::is_same_v<Each, NotPointers>,
                  "each() goes one level deep: wrap the inner pointers in a struct");
    return {member, count, element_count};
  }
};

struct Undescribed {};

}  // namespace detail

template <class T>
inline constexpr auto pointers = detail::Undescribed{};

template <class... Pointers, class... Counts, class... Eaches>
constexpr auto describe(detail::Described<Pointers, Counts, Eaches>... members) {
  return std::tuple(members...);
}

/// Describes a pointer, a std::unique_ptr or a std::shared_ptr that points to one object or is
/// null.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::Single> one(Member Owner::*member) {
  return {member, {}};
}

/// Describes a pointer to `count` elements. The count is a number, a member, or a function of the
/// object. If `member` is an array of pointers, each can have a count of its own: pass an array
/// member, or a function of the object and an index.
template <class Member, class Owner, class Count>
constexpr detail::Described<Member Owner::*, Count> many(Member Owner::*member, Count count) {
  return {member, count};
}

/// Describes a ferry::Array, a std::vector or a std::span, which knows its own count.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::OwnCount> many(Member Owner::*member) {
  return {member, {}};
}

/// Describes a struct, held by value or in a std::optional, that has pointers of its own.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::ByValue> inside(Member Owner::*member) {
  return {member, {}};
}

/// Describes a member that is uploaded unchanged and never pulled back, such as a device pointer or
/// something that only the host uses.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::Untouched> opaque(Member Owner::*member) {
  return {member, {}};
}

}  // namespace ferry
