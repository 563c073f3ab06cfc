#include "compare/diff/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <ferry/compare.hpp>

namespace ferry {
namespace {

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

std::string to_string(NumberType type) { return std::string(comparison::format_of(type).name); }

Tolerance Tolerance::of(NumberType type) {
  const comparison::Format& format = comparison::format_of(type);
  if (format.is_integer()) return exact();
  const double share = type == NumberType::float16    ? 2e-3
                       : type == NumberType::bfloat16 ? 1.6e-2
                       : format.part_bytes() == 4     ? 1e-5
                                                      : 1e-12;
  return {.relative = share};
}

namespace comparison {
namespace {

// In the order of NumberType.
constexpr std::array<Format, 15> formats{{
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

template <class T>
concept Complex = requires(T number) { number.imag(); };

std::string format_part(long double part, NumberType type) {
  const Format& format = format_of(type);
  if (format.is_integer()) return fmt::format("{:.0f}", part);
  if (format.part_bytes() == 8) return fmt::format("{}", static_cast<double>(part));
  for (int digits = 1; format.bytes == 2 && digits <= 5; ++digits) {
    const double shorter = std::strtod(fmt::format("{:.{}}", part, digits).c_str(), nullptr);
    const float back =
        type == NumberType::float16 ? float{Half(shorter)} : float{BFloat16(shorter)};
    if (back == part) return fmt::format("{}", shorter);
  }
  return fmt::format("{}", static_cast<float>(part));
}

}  // namespace

const Format& format_of(NumberType type) { return formats.at(static_cast<std::size_t>(type)); }

std::optional<NumberType> type_named(std::string_view name) {
  for (const auto& [in_c, in_numpy] : c_names) {
    if (name == in_c) name = in_numpy;
  }
  const auto* const found = std::ranges::find(formats, name, &Format::name);
  if (found == formats.end()) return {};
  return static_cast<NumberType>(found - formats.begin());
}

Value Numbers::operator[](std::size_t index) const {
  return visit_type(type, [&]<class T>(T) -> Value {
    const T number = as<T>(index);
    if constexpr (Complex<T>) {
      return {number.real(), number.imag()};
    } else if constexpr (std::is_class_v<T>) {
      return static_cast<float>(number);
    } else {
      return static_cast<long double>(number);
    }
  });
}

double Numbers::real(std::size_t index) const {
  return visit_type(type, [&]<class T>(T) -> double {
    if constexpr (Complex<T>) {
      return as<T>(index).real();
    } else if constexpr (std::is_class_v<T>) {
      return static_cast<float>(as<T>(index));
    } else {
      return static_cast<double>(as<T>(index));
    }
  });
}

std::vector<std::byte> Numbers::gather(std::span<const std::size_t> indices) const {
  std::vector<std::byte> bytes(indices.size() * element_bytes);
  for (std::size_t i = 0; i < indices.size(); ++i)
    std::memcpy(&bytes[i * element_bytes], at(indices[i]), element_bytes);
  return bytes;
}

void store(NumberType type, Value value, std::byte* to) {
  visit_type(type, [&]<class T>(T number) {
    if constexpr (Complex<T>) {
      number = T(value);
    } else if constexpr (std::is_class_v<T>) {
      number = T(static_cast<double>(value.real()));
    } else {
      number = static_cast<T>(value.real());
    }
    std::memcpy(to, &number, sizeof number);
  });
}

void swap_bytes(NumberType type, const std::byte* from, std::size_t count, std::byte* to) {
  const Format& format = format_of(type);
  visit_bits(format.part_bytes(), [=]<class Bits>(Bits) {
    constexpr std::size_t spare_bits = 64 - 8 * std::min<std::size_t>(sizeof(Bits), 8);
    const std::size_t end = count * format.bytes;
    for (std::size_t at = 0; at < end; at += sizeof(Bits)) {
      const auto wide = static_cast<std::uint64_t>(load<Bits>(from + at));
      const auto swapped = static_cast<Bits>(__builtin_bswap64(wide) >> spare_bits);
      std::memcpy(to + at, &swapped, sizeof swapped);
    }
  });
}

std::vector<std::byte> repeat(std::span<const std::byte> element, std::size_t count) {
  std::vector<std::byte> bytes(count * element.size());
  for (std::size_t at = 0; at < bytes.size(); at += element.size())
    std::ranges::copy(element, &bytes[at]);
  return bytes;
}

std::string format_value(Value value, NumberType type) {
  std::string real = format_part(value.real(), type);
  if (format_of(type).parts == 1) return real;
  return fmt::format("{}{}{}i", real, std::signbit(value.imag()) ? '-' : '+',
                     format_part(std::abs(value.imag()), type));
}

}  // namespace comparison
}  // namespace ferry
