#pragma once

#include <algorithm>
#include <ferry/detail/holders.hpp>
#include <tuple>

// Makes the compiler's error name the member that ferry::pointers<T> leaves out. Only a structured
// binding can do that, and one fails to compile for some types. So this is used only when
// compilation is already certain to fail.
namespace ferry::detail {

template <class T>
extern const T any_object;

template <class Member>
struct AddressOf {
  const Member* member;
};
template <class Member>
AddressOf(const Member*) -> AddressOf<Member>;

template <class T, AddressOf Member>
constexpr void require_described() {
  constexpr bool is_described = std::apply(
      [](auto... entries) {
        return (... ||
                (static_cast<const void*>(&(any_object<T>.*entries.member)) == Member.member));
      },
      pointers<T>);
  using Type = std::remove_cvref_t<decltype(*Member.member)>;
  static_assert(is_described || !holds_pointer<Type>(),
                "the member that is left out is named above");
}

/// Returns the address of member `Index`, or of the last member if there are fewer. Members are
/// counted with one {} initialiser each, so that an array counts as one member.
template <class T, std::size_t Index>
constexpr auto address_of_member() {
  constexpr auto pick = [](const auto&... members) {
    return AddressOf{&std::get<std::min(Index, sizeof...(members) - 1)>(std::tie(members...))};
  };
  // clang-format off
#define FERRY_BIND(braces, ...)                                     \
  if constexpr (!requires { T{FERRY_UNWRAP braces, {}}; }) {        \
    const auto& [__VA_ARGS__] = any_object<T>;                      \
    return pick(__VA_ARGS__);                                       \
  } else
#define FERRY_UNWRAP(...) __VA_ARGS__
  FERRY_BIND(({}), a)
  FERRY_BIND(({},{}), a,b)
  FERRY_BIND(({},{},{}), a,b,c)
  FERRY_BIND(({},{},{},{}), a,b,c,d)
  FERRY_BIND(({},{},{},{},{}), a,b,c,d,e)
  FERRY_BIND(({},{},{},{},{},{}), a,b,c,d,e,f)
  FERRY_BIND(({},{},{},{},{},{},{}), a,b,c,d,e,f,g)
  FERRY_BIND(({},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h)
  FERRY_BIND(({},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m,n)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
  FERRY_BIND(({},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p)
  { return AddressOf<int>{nullptr}; }
#undef FERRY_BIND
#undef FERRY_UNWRAP
  // clang-format on
}

template <class T, std::size_t... Index>
constexpr void name_forgotten_members(std::index_sequence<Index...>) {
  (require_described<T, address_of_member<T, Index>()>(), ...);
}

constexpr std::size_t most_named_members = 16;

}  // namespace ferry::detail
