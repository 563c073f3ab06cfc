#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <ferry/detail/argument.hpp>
#include <ferry/detail/forgotten.hpp>
#include <ferry/detail/layout.hpp>
#include <functional>

// Turns ferry::pointers<T> into a Layout.
namespace ferry::detail {

template <class T>
const Layout& layout_of();

template <class T>
constexpr const char* spell_type() {
  return __PRETTY_FUNCTION__;
}
template <auto Pointer>
constexpr const char* spell_member() {
  return __PRETTY_FUNCTION__;
}

/// Strips fixed arrays from T: Element is the innermost type, and add_extents() records the
/// extents.
template <class T>
struct Fixed {
  using Element = T;
  static void add_extents(Member&) {}
};
template <class T, std::size_t Extent>
struct Fixed<std::array<T, Extent>> {
  using Element = typename Fixed<std::remove_cv_t<T>>::Element;
  static void add_extents(Member& member) {
    member.extents.push_back(Extent);
    member.repeats *= Extent;
    Fixed<std::remove_cv_t<T>>::add_extents(member);
  }
};
template <class T, std::size_t Extent>
struct Fixed<T[Extent]> : Fixed<std::array<T, Extent>> {};  // NOLINT(modernize-avoid-c-arrays)

template <class Count>
concept ConstantCount =
    std::is_same_v<Count, Single> || std::is_integral_v<Count> || std::is_enum_v<Count>;

template <class Value>
auto as_number(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return +static_cast<std::underlying_type_t<Value>>(value);
  } else {
    return +value;  // The unary plus also loads an atomic.
  }
}

template <class Count, class Owner>
auto evaluate(const Count& count, const Owner& owner, std::size_t index) {
  if constexpr (std::is_same_v<Count, Single>) {
    return 1;
  } else if constexpr (ConstantCount<Count>) {
    return as_number(count);
  } else if constexpr (std::is_invocable_v<Count, const Owner&, std::size_t>) {
    return as_number(std::invoke(count, owner, index));
  } else {
    static_assert(std::is_invocable_v<Count, const Owner&>,
                  "a count is a number, a member, or a function of the const object");
    const auto& value = std::invoke(count, owner);
    if constexpr (std::is_pointer_v<std::remove_cvref_t<decltype(value)>>) {
      return value ? as_number(value[index]) : 0;
    } else if constexpr (requires { value[index]; }) {
      return as_number(value[index]);
    } else {
      return as_number(value);
    }
  }
}

/// Reads the pointer in `slot` and its count. Entry::count() describes the count, and Entry::Owner
/// is the type from which it is computed.
template <class Entry, class Field>
Reading read_field(const void* owner, const void* slot, std::size_t index) {
  if constexpr (is_array<Field>) {
    const Field& array = *static_cast<const Field*>(slot);
    return {.target = array.data(), .count = array.capacity(), .used = array.size()};
  } else if constexpr (CountsItself<Field>) {
    const Field& range = *static_cast<const Field*>(slot);
    return {range.data(), range.size()};
  } else if constexpr (Optional<Field>) {
    const auto* const flag = static_cast<const std::byte*>(slot);
    if (*flag == std::byte{0}) return {nullptr, 0};
    return {flag - sizeof(typename Field::value_type), 1};
  } else {
    const auto count =
        evaluate(Entry::count(), *static_cast<const typename Entry::Owner*>(owner), index);
    static_assert(std::is_integral_v<decltype(count)>, "a count is an integer");
    Reading reading{nullptr, static_cast<std::uint64_t>(count)};
    std::memcpy(&reading.target, slot, sizeof reading.target);  // A struct may be packed.
    if constexpr (std::is_signed_v<decltype(count)>) reading.is_negative = count < 0;
    if (std::is_same_v<decltype(Entry::count()), Single> && !reading.target) reading.count = 0;
    return reading;
  }
}

template <class T, std::size_t Index>
struct EntryOf {
  using Owner = T;
  static constexpr auto count() { return std::get<Index>(pointers<T>).count; }
  static constexpr auto each() { return std::get<Index>(pointers<T>).each_count; }
};

template <class Outer>
struct EachOf {
  using Owner = typename Outer::Owner;
  static constexpr auto count() { return Outer::each(); }
  static constexpr NotPointers each() { return {}; }
};

/// The Entry for an element of an array or a range, which no ferry::pointers<T> lists.
template <class Field>
struct Unlisted {
  using Owner = Field;
  static constexpr auto count() {
    static_assert(!SmartArray<Field>,
                  "elements that point to arrays need a count: add each(count)");
    using Other = std::conditional_t<SmartPointer<Field>, Single, ByValue>;
    return std::conditional_t<CountsItself<Field>, OwnCount, Other>();
  }
  static constexpr NotPointers each() { return {}; }
};

template <class Entry, class Declared>
Member make_member();

template <class Entry, class Pointer>
const Layout& layout_of_pointers() {
  static const auto* const layout = [] {
    Member element = make_member<EachOf<Entry>, Pointer>();
    element.is_element = true;
    element.is_counted_above = !ConstantCount<decltype(Entry::each())>;
    return new Layout{
        spell_type<Pointer>(), element_type_of<Pointer>(), alignof(Pointer), {element}};
  }();
  return *layout;
}

template <class Entry, class Field, class Target>
void aim(Member& member, Member::Kind kind) {
  member.kind = kind;
  member.read = read_field<Entry, Field>;
  member.is_to_const = std::is_const_v<Target>;
  using Plain = std::remove_cv_t<Target>;
  if constexpr (std::is_same_v<decltype(Entry::each()), NotPointers>) {
    member.target = layout_of<std::conditional_t<std::is_void_v<Plain>, std::byte, Plain>>;
  } else {
    static_assert(std::is_pointer_v<Plain> || SmartPointer<Plain>,
                  "each() is for elements that are pointers");
    member.target = layout_of_pointers<Entry, Plain>;
  }
}

template <class Entry, class Declared>
Member make_member() {
  using enum Member::Kind;
  using Field = typename Fixed<Declared>::Element;
  using Count = decltype(Entry::count());
  Member member{.kind = opaque, .size = sizeof(Field)};  // NOLINT(bugprone-sizeof-expression)
  Fixed<Declared>::add_extents(member);
  if constexpr (std::is_same_v<Count, Untouched>) {
    static_assert(sizeof(Declared) >= sizeof(void*),
                  "opaque() is for a member that holds a pointer");
    member = {.kind = opaque, .size = sizeof(Declared)};
  } else if constexpr (Optional<Field>) {
    static_assert(std::is_same_v<Count, ByValue> && holds_pointer<Field>(),
                  "an optional needs inside() if its value holds pointers, and else nothing");
    member.wrapper = Member::Wrapper::optional;
    member.offset = sizeof(typename Field::value_type);
    aim<Entry, Field, typename Field::value_type>(member, one);
  } else if constexpr (std::is_same_v<Count, ByValue>) {
    static_assert(holds_pointer<Field>(), "inside() is for a struct that holds pointers");
    member.kind = inside;
    member.target = layout_of<Field>;
  } else if constexpr (std::is_same_v<Count, OwnCount>) {
    static_assert(CountsItself<Field>,
                  "many() needs a count, but for a ferry::Array, a std::vector or a std::span");
    static_assert(is_span<Field> || sizeof(Field) == sizeof(Array<int>),
                  "this vector is not the size of a FERRY_ARRAY: use ferry::Array");
    aim<Entry, Field, typename TargetOf<Field>::type>(member, is_array<Field>    ? array
                                                              : is_vector<Field> ? vector
                                                                                 : many);
  } else {
    static_assert(std::is_pointer_v<Field> || SmartPointer<Field>,
                  "one(), and many() with a count, are for pointers and smart pointers");
    static_assert(wrapper_of<Field> != Member::Wrapper::unique || sizeof(Field) == sizeof(void*),
                  "this unique_ptr has a deleter with state, so it is larger than a pointer");
    member.wrapper = wrapper_of<Field>;
    aim<Entry, Field, typename TargetOf<Field>::type>(member,
                                                      std::is_same_v<Count, Single> ? one : many);
  }
  return member;
}

template <class T, std::size_t Index, class Declared, class Base>
Member make_listed_member(Declared Base::*pointer) {
  Member member = make_member<EntryOf<T, Index>, std::remove_cv_t<Declared>>();
  member.spelling = spell_member<std::get<Index>(pointers<T>).member>();
  // In the Itanium ABI, which Linux has, a pointer to a data member is its offset.
  member.offset += std::bit_cast<std::size_t>(static_cast<Declared T::*>(pointer));
  return member;
}

template <class T>
std::vector<Member> members_of() {
  static_assert(!std::is_polymorphic_v<T>,
                "a device cannot call a host object's virtual functions");
  static_assert(!std::is_pointer_v<T>,
                "for elements that are pointers, add each() to their array's many(); at the root, "
                "pass the object itself, or a struct that holds the pointers");
  using Element = typename Fixed<T>::Element;
  if constexpr (IsDescribed<T>) {
    constexpr std::size_t described = std::tuple_size_v<decltype(pointers<T>)>;
    if constexpr (count_holders<T>() > int{described})
      name_forgotten_members<T>(std::make_index_sequence<most_named_members>());
    static_assert(count_holders<T>() <= int{described},
                  "ferry::pointers<T> leaves out a member that holds a pointer: add it with one(), "
                  "many(), inside() or opaque()");
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::vector<Member>{
          make_listed_member<T, Index>(std::get<Index>(pointers<T>).member)...};
    }(std::make_index_sequence<described>());
  } else if constexpr (CountsItself<T> || SmartPointer<T> || (Optional<T> && holds_pointer<T>()) ||
                       (!std::is_same_v<Element, T> && holds_pointer<Element>())) {
    return {make_member<Unlisted<Element>, T>()};
  } else {
    static_assert(!holds_pointer<T>(),
                  "this type holds a pointer, or is not trivially copyable: describe it with "
                  "ferry::pointers<T>");
    return {};
  }
}

template <class T>
const Layout& layout_of() {
  static_assert(alignof(T) <= max_element_alignment, "no device aligns memory to over 128 bytes");
  // Never destroyed: a Mirror may be used at exit.
  static const auto* const layout =
      new Layout{spell_type<T>(),
                 element_type_of<T>(),
                 alignof(T),
                 members_of<T>(),
                 marker_of<T>(),
                 IsDescribed<T> && !std::is_aggregate_v<T> && !std::is_trivially_copyable_v<T>};
  return *layout;
}

}  // namespace ferry::detail
