#pragma once

#include <ferry/compare.hpp>
#include <string>
#include <vector>

namespace test {

struct FaultyArrays {
  ferry::NumberType type;
  ferry::Shape shape;
  std::vector<std::byte> got;
  std::vector<std::byte> want;
  std::string recipe;
};

/// Random data of a random shape and type, and a copy with a fault of that cause. For `unknown`
/// the fault is garbage.
FaultyArrays make_fault(ferry::Cause cause, std::uint64_t seed);

}  // namespace test
