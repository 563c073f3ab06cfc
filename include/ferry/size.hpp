#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ferry/detail/access.hpp>

namespace ferry {

static_assert(sizeof(std::size_t) == 8, "Ferry needs a 64-bit host");

namespace detail {
[[noreturn]] FERRY_API void refuse_negative(std::int64_t size);
}

/// A count or an offset, from any integer. A negative one is an Error, not a huge number.
class Size {
 public:
  template <std::integral Integer>
    requires(sizeof(Integer) <= sizeof(std::size_t))
  constexpr Size(Integer value) : value_(static_cast<std::size_t>(value)) {
    if constexpr (std::signed_integral<Integer>) {
      if (value < 0) detail::refuse_negative(value);
    }
  }

  constexpr operator std::size_t() const { return value_; }

 private:
  std::size_t value_;
};

}  // namespace ferry
