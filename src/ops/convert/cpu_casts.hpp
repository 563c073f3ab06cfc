#pragma once

#include <cstddef>
#include <ferry/numbers.hpp>

// Arrays of numbers from one type to another, with the results of casts.h. The CPU computes in four
// types: float32, float64, int64 and uint64. The arrays of a call do not overlap.
namespace ferry::ops {

/// Which of those four holds each number of `type` exactly, at the least cost.
NumberType host_value_type(NumberType type);

/// Converts to one of the four value types. This rounds only from a 64-bit integer or to a narrower
/// float, and a conversion between integers wraps.
void widen(std::byte* values, NumberType value_type, const std::byte* from, NumberType from_type,
           std::size_t count);
/// Converts from one of the four value types, rounding to the nearest and saturating.
void narrow(std::byte* to, NumberType to_type, const std::byte* values, NumberType value_type,
            std::size_t count);

// Fused multiply-adds in place, with one scale and offset or with one for each value.
void scale_all(float* values, std::size_t count, float scale, float offset);
void scale_all(double* values, std::size_t count, double scale, double offset);
void scale_each(float* values, std::size_t count, const float* scales, const float* offsets);
void scale_each(double* values, std::size_t count, const double* scales, const double* offsets);

}  // namespace ferry::ops
