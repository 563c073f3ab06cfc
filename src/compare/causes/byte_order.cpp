#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

/// Guards against a false match: a NaN or a round float is tiny once its bytes are swapped, and so
/// within the tolerance of anything near zero.
bool is_more_than_tiny(const Evidence& evidence, std::size_t index) {
  const Numbers& got = evidence.diff.got;
  std::array<std::byte, 16> bytes{};
  swap_bytes(got.type, got.at(index), 1, bytes.data());
  const Value swapped = Numbers(got.type, {bytes.data(), got.element_bytes})[0];
  const Value want = evidence.diff.want[index];
  return !is_finite(want) || std::abs(swapped - want) < std::abs(want) / 2;
}

}  // namespace

Answer test_byte_order(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const auto fails = [&](std::size_t first, std::size_t last) {
    std::vector<std::byte> swapped((last - first) * evidence.format.bytes);
    swap_bytes(diff.got.type, diff.got.at(first), last - first, swapped.data());
    return diff.would_match(diff.criterion, first, swapped.data()) ? 0U : 1U;
  };
  // A stray 16-bit float or two may come within the tolerance by chance.
  const bool is_enough =
      evidence.format.is_integer() || evidence.format.bytes > 2 || diff.mismatches() > 2;
  const bool is_telling = std::ranges::any_of(
      evidence.samples, [&](std::size_t index) { return is_more_than_tiny(evidence, index); });
  if (evidence.format.bytes == 1 || !is_enough || !is_telling || diff.sum_chunks(fails, 0) != 0)
    return {};
  return Diagnosis{
      evidence.subject("is", "are") + " right once the bytes of each number are reversed",
      "One side is big-endian: a file, a network format, or a swap too many or too few."};
}

}  // namespace ferry::comparison
