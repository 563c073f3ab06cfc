#pragma once

#include <ferry/ferry.hpp>
#include <span>
#include <vector>

#include "support/data.hpp"

// Arrays whose type is chosen at run time, so that one test covers every pair of types.
namespace test {

using ferry::NumberType;

/// Exact for each of the types.
using Values = std::vector<long double>;

const std::vector<NumberType>& numeric_types(const ferry::DeviceInfo& device);
std::size_t bytes_of(NumberType type);
bool is_integer(NumberType type);

/// The nearest number of `type`, ties to even. An integer saturates, and takes a NaN as 0.
long double nearest(NumberType type, long double value);
/// Of all sizes, among them the ends of each type's range, ties, infinities and NaNs.
Values awkward_values(Random& random, NumberType type, std::size_t count);

/// A view `offset` elements into a buffer, with bytes around it that must stay as they are.
class NumberArray {
 public:
  NumberArray(const ferry::Device& device, Random& random, NumberType type, std::size_t count,
              std::size_t offset);
  /// This one ends its buffer, so that a checker sees a read past it.
  NumberArray(const ferry::Device& device, Random& random, NumberType type, const Values& values,
              std::size_t offset);

  operator ferry::detail::NumericRegion() const { return {region_, type_}; }
  const ferry::detail::Region& region() const { return region_; }

  /// Fails the test if the bytes around them have changed.
  Values download() const;

 private:
  void place(const ferry::Device& device, std::size_t count, std::size_t offset);

  NumberType type_;
  Bytes before_;
  ferry::Buffer<std::uint8_t> buffer_;
  ferry::detail::Region region_;
};

/// Any NaN equals any other, and a zero only that of its sign.
testing::AssertionResult identical(const Values& got, const Values& want);

}  // namespace test
