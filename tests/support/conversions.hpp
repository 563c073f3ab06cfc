#pragma once

#include "support/numbers.hpp"
#include "support/permutes.hpp"

namespace test {

struct ConvertCase {
  NumberType to;
  NumberType from;
  ferry::Shape shape;
  ferry::Axes axes;
  ferry::Convert how{};
  /// In elements, from the start of each buffer.
  std::size_t in_offset = 0;
  std::size_t out_offset = 0;
};

/// Any two types, as a cast, with one scale and offset, or with those of an axis.
ConvertCase random_conversion(Random& random, const ferry::DeviceInfo& device,
                              std::size_t elements);

/// Whether `permute`, or else Ferry's own, agrees with a loop to the bit and writes nothing else.
testing::AssertionResult converts(const ferry::Device& device, Random& random,
                                  const ConvertCase& problem, const Permuter& permute = {});

}  // namespace test
