#pragma once

#include <cstdint>
#include <optional>

#include "core/element.hpp"

namespace ferry::detail {

/// Any number of up to 64 bits, exactly.
long double read_number(const void* value, ElementType type);

/// The bytes of `value` as a `to`, if it fits. The conversion must be exact, except that one
/// floating type may round to another if the value neither overflows nor becomes zero.
std::optional<std::uint64_t> convert_number(const void* value, ElementType from, ElementType to);

}  // namespace ferry::detail
