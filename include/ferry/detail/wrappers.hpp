#pragma once

#include <ferry/array.hpp>
#include <ferry/detail/layout.hpp>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

// The library types that a Mirror sees through. It relies on what libstdc++ and libc++ agree on: a
// pointer comes first, a span's size follows it, and an optional's flag follows its value.
namespace ferry::detail {

template <class T>
constexpr bool is_array = false;
template <class T>
inline constexpr bool is_array<Array<T>> = true;

template <class T>
constexpr bool is_vector = false;
template <class T, class Allocator>
inline constexpr bool is_vector<std::vector<T, Allocator>> = !std::is_same_v<T, bool>;

template <class T>
constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

template <class T>
concept CountsItself = is_array<T> || is_vector<T> || is_span<T>;

template <class T>
constexpr Member::Wrapper wrapper_of = Member::Wrapper::none;
template <class T, class Deleter>
inline constexpr auto wrapper_of<std::unique_ptr<T, Deleter>> = Member::Wrapper::unique;
template <class T>
inline constexpr auto wrapper_of<std::shared_ptr<T>> = Member::Wrapper::shared;
template <class T>
inline constexpr auto wrapper_of<std::optional<T>> = Member::Wrapper::optional;

template <class T>
concept Optional = wrapper_of<T> == Member::Wrapper::optional;
template <class T>
concept SmartPointer = wrapper_of<T> != Member::Wrapper::none && !Optional<T>;
/// A smart pointer to an array, such as std::unique_ptr<float[]>, which does not know its count.
template <class T>
concept SmartArray = SmartPointer<T> && requires(T pointer) { pointer[0]; };

template <class T>
struct TargetOf : std::remove_pointer<T> {};
template <SmartPointer T>
struct TargetOf<T> : std::type_identity<typename T::element_type> {};
template <CountsItself T>
struct TargetOf<T> : std::remove_pointer<decltype(std::declval<T&>().data())> {};

}  // namespace ferry::detail
