#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/numbers.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "core/element.hpp"

// Arrays of numbers whose type is known only at run time.
namespace ferry::comparison {

/// Holds a value of any NumberType exactly.
using Value = std::complex<long double>;

struct Format {
  std::string_view name;
  std::size_t bytes;
  bool is_signed;
  double epsilon = 0;  ///< The step above 1, or zero for an integer.
  double least_normal = 0;
  std::size_t parts = 1;

  bool is_integer() const { return epsilon == 0; }
  std::size_t part_bytes() const { return bytes / parts; }
};

const Format& format_of(NumberType type);
/// By NumPy's name or C's.
std::optional<NumberType> type_named(std::string_view name);

/// Calls `visit` with a zero of the C++ type. bool counts as uint8.
template <class Visitor>
decltype(auto) visit_type(NumberType type, Visitor&& visit) {
  switch (type) {
    case NumberType::int8: return visit(std::int8_t{});
    case NumberType::int16: return visit(std::int16_t{});
    case NumberType::int32: return visit(std::int32_t{});
    case NumberType::int64: return visit(std::int64_t{});
    case NumberType::uint16: return visit(std::uint16_t{});
    case NumberType::uint32: return visit(std::uint32_t{});
    case NumberType::uint64: return visit(std::uint64_t{});
    case NumberType::float16: return visit(Half{});
    case NumberType::bfloat16: return visit(BFloat16{});
    case NumberType::float32: return visit(float{});
    case NumberType::float64: return visit(double{});
    case NumberType::complex64: return visit(std::complex<float>{});
    case NumberType::complex128: return visit(std::complex<double>{});
    default: return visit(std::uint8_t{});
  }
}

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

/// A view.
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
  /// `T` is as large as an element.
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

/// As std::abs, whose hypot is slow and is needed only where a square is out of range.
inline double modulus(std::complex<double> number) {
  const double square = number.real() * number.real() + number.imag() * number.imag();
  return std::isnormal(square) || number == 0.0 ? std::sqrt(square) : std::abs(number);
}

/// The shortest text that reads back as `value` in `type`.
std::string format_value(Value value, NumberType type);

}  // namespace ferry::comparison
