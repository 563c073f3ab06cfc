#pragma once

#include <functional>
#include <ostream>

#include "support/data.hpp"

namespace test {

struct PermuteCase {
  ferry::Shape shape;
  ferry::Axes axes;
  std::size_t element_bytes;
  /// In bytes, from the start of each buffer.
  std::size_t in_offset = 0;
  std::size_t out_offset = 0;

  std::size_t bytes() const { return element_count(shape) * element_bytes; }
};

std::ostream& operator<<(std::ostream& stream, const PermuteCase& problem);

/// About `elements` in all, along up to 12 axes that are long, short, odd or round.
PermuteCase random_permute(Random& random, std::size_t elements);

Bytes permute_by_loop(std::span<const std::uint8_t> in, const PermuteCase& problem);

using Permuter =
    std::function<void(const ferry::detail::Region& out, const ferry::detail::Region& in)>;

/// Whether `permute`, or else Ferry's own, agrees with the loop and writes nothing else. The input
/// ends its buffer, so that a checker sees a read past it.
testing::AssertionResult permutes(const ferry::Device& device, Random& random,
                                  const PermuteCase& problem, const Permuter& permute = {});

}  // namespace test
