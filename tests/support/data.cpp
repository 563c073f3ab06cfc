#include "support/data.hpp"

namespace test {

// Here they are optimised, as the tests themselves are not.
template <class T>
std::vector<T> Random::numbers(std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::floating_point<T>) {
      value = static_cast<T>(static_cast<std::int32_t>(engine_())) / 1000;
    } else {
      value = static_cast<T>(engine_());
    }
  }
  return values;
}

template std::vector<std::int8_t> Random::numbers(std::size_t);
template std::vector<std::int16_t> Random::numbers(std::size_t);
template std::vector<std::int32_t> Random::numbers(std::size_t);
template std::vector<std::int64_t> Random::numbers(std::size_t);
template std::vector<std::uint8_t> Random::numbers(std::size_t);
template std::vector<std::uint16_t> Random::numbers(std::size_t);
template std::vector<std::uint32_t> Random::numbers(std::size_t);
template std::vector<std::uint64_t> Random::numbers(std::size_t);
template std::vector<float> Random::numbers(std::size_t);
template std::vector<double> Random::numbers(std::size_t);

std::size_t Random::between(std::size_t low, std::size_t high) {
  return low + engine_() % (high - low + 1);
}

}  // namespace test
