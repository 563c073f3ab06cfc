#include "ops/convert/casts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/number_types.hpp"

namespace ferry::ops {
namespace {

std::uint64_t highest(const NumberFormat& integer) {
  return UINT64_MAX >> (64 - 8 * integer.bytes + (integer.is_signed ? 1 : 0));
}

/// "half" or "bfloat16", or nothing for a type that kernels can compute in.
std::string_view sixteen_bit_name(NumberType type) {
  return type == NumberType::float16 ? "half" : type == NumberType::bfloat16 ? "bfloat16" : "";
}

std::string widening_defines(NumberType in, NumberType value) {
  if (const std::string_view name = sixteen_bit_name(in); !name.empty())
    return fmt::format("FROM_SIXTEEN_BITS;WIDEN=from_{};", name);
  const bool is_narrow = format_of(in).bytes <= 2 && value == NumberType::float32;
  return is_narrow ? "FROM_NARROW_INTEGER;WIDEN=from_narrow_integer;" : "WIDEN=AS_VALUE;";
}

std::string narrowing_defines(NumberType value, NumberType out) {
  if (const std::string_view name = sixteen_bit_name(out); !name.empty())
    return fmt::format("TO_SIXTEEN_BITS;NARROW=to_{};", name);
  const NumberFormat& from = format_of(value);
  const NumberFormat& to = format_of(out);
  if (!to.is_integer() || value == out) return "NARROW=AS_OUT;";
  if (!from.is_integer()) {
    return fmt::format("NARROW=round_to_integer;OUT_MIN={};OUT_MAX={};", lowest_literal(out),
                       highest_literal(out));
  }
  const NumberType narrower = highest(from) < highest(to) ? value : out;
  return fmt::format("NARROW=clamp_integer;OUT_MIN=((OUT){});OUT_MAX=((OUT){});",
                     from.is_signed && to.is_signed ? lowest_literal(narrower) : "0",
                     highest_literal(narrower));
}

}  // namespace

std::string kernel_type(NumberType type) {
  if (type == NumberType::float32) return "float";
  if (type == NumberType::float64) return "double";
  const NumberFormat& format = format_of(type);
  return fmt::format("ferry_{}{}", format.is_integer() && format.is_signed ? 'i' : 'u',
                     8 * format.bytes);
}

std::string lowest_literal(NumberType type) {
  return fmt::format("(({})~{})", kernel_type(type), highest_literal(type));
}

std::string highest_literal(NumberType type) {
  return fmt::format("(({}){}ul)", kernel_type(type), highest(format_of(type)));
}

std::string cast_defines(NumberType in, NumberType value, NumberType out) {
  std::string defines =
      fmt::format("IN={};VALUE={};OUT={};", kernel_type(in), kernel_type(value), kernel_type(out));
  if (format_of(value).is_integer())
    defines += fmt::format("VALUE_MAX={};", highest_literal(value));
  return defines + widening_defines(in, value) + narrowing_defines(value, out);
}

std::string pack_defines(NumberType in, std::size_t lanes) {
  const std::size_t per_word = std::max<std::size_t>(4 / format_of(in).bytes, 1);
  return fmt::format("LANES={};LANES_PER_WORD={};", lanes, lanes >= per_word ? per_word : 1);
}

}  // namespace ferry::ops
