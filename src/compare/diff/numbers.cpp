#include "compare/diff/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ferry/compare.hpp>

namespace ferry {

Tolerance Tolerance::of(NumberType type) {
  const NumberFormat& format = format_of(type);
  if (format.is_integer()) return exact();
  const double share = type == NumberType::float16    ? 2e-3
                       : type == NumberType::bfloat16 ? 1.6e-2
                       : format.part_bytes() == 4     ? 1e-5
                                                      : 1e-12;
  return {.relative = share};
}

namespace comparison {
namespace {

template <class T>
concept Complex = requires(T number) { number.imag(); };

std::string format_part(long double part, NumberType type) {
  const NumberFormat& format = format_of(type);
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
  const NumberFormat& format = format_of(type);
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
