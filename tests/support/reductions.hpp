#pragma once

#include "support/numbers.hpp"

namespace test {

struct ReduceCase {
  ferry::Reduction reduction;
  NumberType to;
  NumberType from;
  ferry::Shape shape;
  ferry::Axes axes;
  /// In elements, from the start of each buffer.
  std::size_t in_offset = 0;
  /// If there is one, the case is a dot product of all elements.
  std::optional<std::size_t> y_offset{};
};

ReduceCase random_reduction(Random& random, const ferry::DeviceInfo& device, std::size_t elements);

/// Whether Ferry agrees with a loop and writes nothing else. The values are such that every order
/// of summing gives the same, so a single element that is lost or counted twice shows.
testing::AssertionResult reduces(const ferry::Device& device, Random& random,
                                 const ReduceCase& problem);

}  // namespace test
