#include "core/number_types.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

namespace ferry {
namespace {

// In the order of NumberType.
constexpr std::array<NumberFormat, 15> formats{{
    {"bool", 1, false},
    {"int8", 1, true},
    {"int16", 2, true},
    {"int32", 4, true},
    {"int64", 8, true},
    {"uint8", 1, false},
    {"uint16", 2, false},
    {"uint32", 4, false},
    {"uint64", 8, false},
    {"float16", 2, true, 0x1p-10, 0x1p-14},
    {"bfloat16", 2, true, 0x1p-7, FLT_MIN},
    {"float32", 4, true, FLT_EPSILON, FLT_MIN},
    {"float64", 8, true, DBL_EPSILON, DBL_MIN},
    {"complex64", 8, true, FLT_EPSILON, FLT_MIN, 2},
    {"complex128", 16, true, DBL_EPSILON, DBL_MIN, 2},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 12> c_names{{
    {"char", "int8"},
    {"uchar", "uint8"},
    {"short", "int16"},
    {"ushort", "uint16"},
    {"int", "int32"},
    {"uint", "uint32"},
    {"long", "int64"},
    {"ulong", "uint64"},
    {"half", "float16"},
    {"bf16", "bfloat16"},
    {"float", "float32"},
    {"double", "float64"},
}};

double two_to(int power) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + power) << 52);
}

template <int fraction_bits>
std::uint16_t narrow(double value) {
  constexpr int bias = (1 << (14 - fraction_bits)) - 1;
  constexpr long infinity = (2 * bias + 1) << fraction_bits;
  const double size = std::abs(value);
  long bits = std::isnan(value) ? infinity | 1 << (fraction_bits - 1) : infinity;
  if (size < two_to(bias + 1)) {
    const int power =
        std::max(static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52) - 1023, 1 - bias);
    // The leading 1, and any carry from rounding, add themselves to the exponent.
    bits = (long{power + bias - 1} << fraction_bits) +
           std::lrint(size * two_to(fraction_bits - power));
  }
  return static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
}

}  // namespace

Half::Half(double value) : bits(narrow<10>(value)) {}
BFloat16::BFloat16(double value) : bits(narrow<7>(value)) {}

Half::operator float() const {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? fraction * two_to(-24)
                                      : (1024 + fraction) * two_to(exponent - 25);
  return static_cast<float>(bits >> 15 != 0 ? -size : size);
}

BFloat16::operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

std::string to_string(NumberType type) { return std::string(format_of(type).name); }

const NumberFormat& format_of(NumberType type) {
  return formats.at(static_cast<std::size_t>(type));
}

std::optional<NumberType> type_named(std::string_view name) {
  for (const auto& [in_c, in_numpy] : c_names) {
    if (name == in_c) name = in_numpy;
  }
  const auto* const found = std::ranges::find(formats, name, &NumberFormat::name);
  if (found == formats.end()) return {};
  return static_cast<NumberType>(found - formats.begin());
}

}  // namespace ferry
