#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "core/element.hpp"
#include "core/number_types.hpp"

// Arrays of numbers whose type is known only at run time.
namespace ferry::comparison {

/// Holds a value of any NumberType exactly.
using Value = std::complex<long double>;

/// Calls `visit` with a zero of the unsigned integer that has that many bytes, up to 16.
template <class Visitor>
decltype(auto) visit_bits(std::size_t bytes, Visitor&& visit) {
  switch (bytes) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    case 8: return visit(std::uint64_t{});
    default: return visit(__uint128_t{});
  }
}

/// A read-only view of an array of numbers.
struct Numbers {
  Numbers(NumberType number_type, std::span<const std::byte> bytes)
      : type(number_type),
        element_bytes(format_of(type).bytes),
        data(bytes.data()),
        count(bytes.size() / element_bytes) {}

  const std::byte* at(std::size_t index) const { return data + index * element_bytes; }
  std::span<const std::byte> element(std::size_t index) const { return {at(index), element_bytes}; }
  Value operator[](std::size_t index) const;
  /// The real part, rounded to a double. This is several times as fast as the exact value.
  double real(std::size_t index) const;
  /// Reads an element's bytes as a `T`, which must have the element's size.
  template <class T>
  T as(std::size_t index) const {
    return load<T>(data + index * sizeof(T));
  }
  std::vector<std::byte> gather(std::span<const std::size_t> indices) const;

  NumberType type;
  std::size_t element_bytes;
  const std::byte* data;
  std::size_t count;
};

/// Rounds `value` to `type`. An integer type must be able to hold it.
void store(NumberType type, Value value, std::byte* to);
/// Reverses each part's bytes.
void swap_bytes(NumberType type, const std::byte* from, std::size_t count, std::byte* to);
std::vector<std::byte> repeat(std::span<const std::byte> element, std::size_t count);

inline bool is_finite(Value value) {
  return std::isfinite(value.real()) && std::isfinite(value.imag());
}

/// Equals std::abs, but calls its slow hypot only where the square is out of range.
inline double modulus(std::complex<double> number) {
  const double square = number.real() * number.real() + number.imag() * number.imag();
  return std::isnormal(square) || number == 0.0 ? std::sqrt(square) : std::abs(number);
}

/// The shortest text that reads back as `value` in `type`.
std::string format_value(Value value, NumberType type);

}  // namespace ferry::comparison
