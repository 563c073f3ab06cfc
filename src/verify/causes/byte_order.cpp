#include "verify/causes/causes.hpp"

namespace ferry::verify {

Answer test_byte_order(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const auto fails = [&](std::size_t first, std::size_t last) {
    std::vector<std::byte> swapped((last - first) * evidence.format.bytes);
    swap_bytes(comparison.got.type, comparison.got.at(first), last - first, swapped.data());
    return comparison.would_match(comparison.rule, first, swapped.data()) ? 0U : 1U;
  };
  // A stray 16-bit float or two may come within the tolerance by chance.
  const bool is_enough =
      evidence.format.is_integer() || evidence.format.bytes > 2 || comparison.mismatches() > 2;
  if (evidence.format.bytes == 1 || !is_enough || comparison.sum_chunks(fails, 0) != 0) return {};
  return Diagnosis{
      evidence.subject("is", "are") + " right once the bytes of each number are reversed",
      "One side is big-endian: a file, a network format, or a swap too many or too few."};
}

}  // namespace ferry::verify
