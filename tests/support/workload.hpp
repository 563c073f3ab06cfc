#pragma once

#include <cstddef>
#include <ferry/device.hpp>
#include <string_view>
#include <vector>

namespace test {

/// One use of a device, from start to end. It throws a logic_error if its result is wrong.
struct Chore {
  std::string_view name;
  /// `count` is the number of elements, and at least 64.
  void (*run)(const ferry::Device& device, std::size_t count);
};

/// Between them they make every kind of call to a backend.
const std::vector<Chore>& chores();

}  // namespace test
