#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <ferry/numbers.hpp>
#include <optional>
#include <string_view>

// What there is to know about a NumberType.
namespace ferry {

struct NumberFormat {
  std::string_view name;
  std::size_t bytes;
  bool is_signed;
  double epsilon = 0;  ///< The step above 1, or zero for an integer.
  double least_normal = 0;
  std::size_t parts = 1;

  bool is_integer() const { return epsilon == 0; }
  std::size_t part_bytes() const { return bytes / parts; }
};

const NumberFormat& format_of(NumberType type);
/// Looks a type up by its name in NumPy or in C.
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

}  // namespace ferry
