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

// What stands in the place of a count.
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

  /// The elements are pointers themselves, each to one object or null.
  constexpr auto each() const { return each(Single{}); }
  /// The elements are pointers themselves, each to many.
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

/// A pointer, a std::unique_ptr or a std::shared_ptr to one object, or null.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::Single> one(Member Owner::*member) {
  return {member, {}};
}

/// A pointer to `count` elements: a number, a member, or a function of the object. Where there are
/// several pointers, an array member or a function of the object and an index counts each apart.
template <class Member, class Owner, class Count>
constexpr detail::Described<Member Owner::*, Count> many(Member Owner::*member, Count count) {
  return {member, count};
}

/// A ferry::Array, a std::vector or a std::span.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::OwnCount> many(Member Owner::*member) {
  return {member, {}};
}

/// A struct, held by value or in a std::optional, that has pointers of its own.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::ByValue> inside(Member Owner::*member) {
  return {member, {}};
}

/// Bytes that go up as they are and never come back: a device pointer, or what only the host uses.
template <class Member, class Owner>
constexpr detail::Described<Member Owner::*, detail::Untouched> opaque(Member Owner::*member) {
  return {member, {}};
}

}  // namespace ferry
