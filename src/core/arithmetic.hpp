#pragma once

#include <cstddef>

namespace ferry {

constexpr std::size_t kib = std::size_t{1} << 10;
constexpr std::size_t mib = std::size_t{1} << 20;
constexpr std::size_t gib = std::size_t{1} << 30;

/// Cannot overflow, unlike (value + step - 1) / step.
constexpr std::size_t divide_up(std::size_t value, std::size_t step) {
  return value / step + (value % step == 0 ? 0 : 1);
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

/// The largest power of two that divides `value`. Pass a | b for one that divides both.
constexpr std::size_t alignment_of(std::size_t value) { return value & -value; }

/// How far `position` is from the next multiple of `alignment`.
constexpr std::size_t gap_to(std::size_t alignment, std::size_t position) {
  return (alignment - position % alignment) % alignment;
}

}  // namespace ferry
