#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/element.hpp>

#include "core/fail.hpp"

namespace ferry {

using detail::element_type_of;
using detail::ElementType;

/// "float32", "uint8", "12-byte struct".
std::string to_string(ElementType type);

/// Calls `visit` with a zero of the C++ type that `type` stands for. bool counts as uint8.
template <class Visitor>
decltype(auto) visit_number(ElementType type, Visitor&& visit) {
  using enum ElementType::Kind;
  if (type.kind == structure) refuse(fmt::format("a {} is not a number", to_string(type)));
  if (type.kind == floating) return type.size == 4 ? visit(float{}) : visit(double{});
  const bool is_signed = type.kind == signed_integer;
  if (type.size == 1) return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (type.size == 2) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (type.size == 4) return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

/// Reads a T from bytes of any type and alignment.
template <class T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// The shortest text that reads back as `value` in `type`.
std::string format_number(long double value, ElementType type);

}  // namespace ferry
