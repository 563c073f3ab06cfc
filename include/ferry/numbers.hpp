#pragma once

#include <concepts>
#include <cstdint>
#include <ferry/element.hpp>
#include <optional>
#include <string>

// CUDA's own 16-bit floats.
struct __half;         // NOLINT(readability-identifier-naming)
struct __nv_bfloat16;  // NOLINT(readability-identifier-naming)

namespace ferry {

/// IEEE 754's binary16, for storage and comparison only. A conversion rounds to the nearest, ties
/// to even.
struct FERRY_API Half {
  Half() = default;
  explicit Half(double value);
  explicit operator float() const;

  std::uint16_t bits;
};

/// The bfloat16 format, which is the upper 16 bits of a float. Like Half, it is for storage and
/// comparison only, and rounds to the nearest, ties to even.
struct FERRY_API BFloat16 {
  BFloat16() = default;
  explicit BFloat16(double value);
  explicit operator float() const;

  std::uint16_t bits;
};

/// The element types that compare() can read.
enum class NumberType {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};

/// Returns NumPy's name for the type, such as "bool", "float32" or "complex64".
FERRY_API std::string to_string(NumberType type);

namespace detail {

template <class T, class Part>
concept ComplexOf = sizeof(T) == 2 * sizeof(Part) && requires(const T number) {
  { number.real() } -> std::same_as<Part>;
  { number.imag() } -> std::same_as<Part>;
};

constexpr std::optional<NumberType> number_type_for(ElementType type) {
  const int doublings = type.size == 1 ? 0 : type.size == 2 ? 1 : type.size == 4 ? 2 : 3;
  const auto from = [&](NumberType narrowest) {
    return static_cast<NumberType>(static_cast<int>(narrowest) + doublings);
  };
  switch (type.kind) {
    case ElementType::Kind::boolean: return NumberType::boolean;
    case ElementType::Kind::signed_integer: return from(NumberType::int8);
    case ElementType::Kind::unsigned_integer: return from(NumberType::uint8);
    case ElementType::Kind::floating:
      return type.size == 4 ? NumberType::float32 : NumberType::float64;
    case ElementType::Kind::structure: break;
  }
  return {};
}

template <class T>
consteval std::optional<NumberType> find_number_type() {
  // On Arm, g++ 12 defines _Float16's limits but not the type.
#if defined(__FLT16_MAX__) && (defined(__x86_64__) || defined(__clang__) || __GNUC__ >= 13)
  if (std::same_as<T, _Float16>) return NumberType::float16;
#endif
#ifdef __ARM_FP16_FORMAT_IEEE
  if (std::same_as<T, __fp16>) return NumberType::float16;
#endif
  if (std::same_as<T, Half> || std::same_as<T, __half>) return NumberType::float16;
  if (std::same_as<T, BFloat16> || std::same_as<T, __nv_bfloat16>) return NumberType::bfloat16;
  if (ComplexOf<T, float>) return NumberType::complex64;
  if (ComplexOf<T, double>) return NumberType::complex128;
  return number_type_for(element_type_of<T>());
}

}  // namespace detail

/// An integer, bool, an enum, float, double, a 16-bit float (Ferry's, CUDA's or the compiler's),
/// or a complex number such as std::complex.
template <class T>
concept Comparable = detail::find_number_type<std::remove_cv_t<T>>().has_value();

template <Comparable T>
constexpr NumberType number_type_of = *detail::find_number_type<std::remove_cv_t<T>>();

/// What can be converted and reduced: a Number, or a 16-bit float.
template <class T>
concept Numeric = Number<T> || (Comparable<T> && (number_type_of<T> == NumberType::float16 ||
                                                  number_type_of<T> == NumberType::bfloat16));

}  // namespace ferry
