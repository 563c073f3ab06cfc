#pragma once

#include <ferry/numbers.hpp>
#include <string>

namespace ferry::ops {

/// What a kernel calls the type. A 16-bit float is its bits.
std::string kernel_type(NumberType type);
/// The ends of an integer type's range, as a kernel spells them.
std::string lowest_literal(NumberType type);
std::string highest_literal(NumberType type);

/// The defines of casts.h, as "NAME=VALUE;NAME=VALUE;".
std::string cast_defines(NumberType in, NumberType value, NumberType out);
/// Returns the defines of packs.h, other than IN.
std::string pack_defines(NumberType in, std::size_t lanes);

}  // namespace ferry::ops
