#pragma once

#include <cstdint>
#include <optional>

#include "core/element.hpp"

namespace ferry::detail {

/// Reads a number of any type of up to 64 bits, without rounding.
long double read_number(const void* value, ElementType type);

/// Converts `value` to the type `to` and returns its bytes, or nothing if it does not fit. The
/// conversion must be exact, except that one floating type may round to another if the value
/// neither overflows nor becomes zero.
std::optional<std::uint64_t> convert_number(const void* value, ElementType from, ElementType to);

}  // namespace ferry::detail
