#include "runtime/scalar.hpp"

#include <cmath>
#include <limits>

#include "core/element.hpp"

namespace ferry::detail {

static_assert(std::numeric_limits<long double>::digits >= 64);

long double read_number(const void* value, ElementType type) {
  return visit_number(type, [&]<class T>(T) { return static_cast<long double>(load<T>(value)); });
}

std::optional<std::uint64_t> convert_number(const void* value, ElementType from, ElementType to) {
  using enum ElementType::Kind;
  const long double number = read_number(value, from);
  if (to.kind == boolean && number != 0 && number != 1) return {};
  const bool may_round = from.kind == floating && to.kind == floating;

  return visit_number(to, [&]<class T>(T) -> std::optional<std::uint64_t> {
    const bool in_range = number >= static_cast<long double>(std::numeric_limits<T>::lowest()) &&
                          number <= static_cast<long double>(std::numeric_limits<T>::max());
    const bool is_special = may_round && !std::isfinite(number);
    if (!in_range && !is_special) return {};
    const auto converted = static_cast<T>(number);
    if (may_round ? converted == 0 && number != 0 : static_cast<long double>(converted) != number) {
      return {};
    }
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, &converted, sizeof converted);
    return bytes;
  });
}

}  // namespace ferry::detail
