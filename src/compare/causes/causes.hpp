#pragma once

#include <optional>
#include <string>

#include "compare/causes/evidence.hpp"
#include "core/text.hpp"

// The tests of the causes. Each answers only after it has seen every wrong element, and only if
// chance is too poor an explanation.
namespace ferry::comparison {

struct Diagnosis {
  std::string particulars;
  std::string advice;
};

using Answer = std::optional<Diagnosis>;

/// The bits of evidence that a fit needs, beyond those spent on choosing it.
constexpr double convincing = 12;

Answer test_overflow(const Evidence& evidence);
Answer test_clamped(const Evidence& evidence);
Answer test_unwritten(const Evidence& evidence);
Answer test_constant(const Evidence& evidence);
Answer test_transposed(const Evidence& evidence);
Answer test_colour_order(const Evidence& evidence);
Answer test_shifted(const Evidence& evidence);
Answer test_scaled(const Evidence& evidence);
Answer test_byte_order(const Evidence& evidence);
Answer test_not_finite(const Evidence& evidence);
Answer test_affine(const Evidence& evidence);
Answer test_axis_scaled(const Evidence& evidence);
Answer test_wrong_term(const Evidence& evidence);
Answer test_rounding(const Evidence& evidence);
Answer test_channel_order(const Evidence& evidence);
Answer test_reordered(const Evidence& evidence);
Answer test_edge(const Evidence& evidence);
Answer test_biased(const Evidence& evidence);

/// The type, if every mismatch is the expected value stored in a narrower one.
std::optional<NumberType> narrowed_to(const Evidence& evidence);
/// Whether got has exactly want's values.
bool is_permutation(const Diff& diff);

}  // namespace ferry::comparison
