#pragma once

#include <optional>
#include <string>

#include "compare/causes/evidence.hpp"
#include "core/text.hpp"

// Each function tests for one cause. It gives a diagnosis only after checking every wrong element,
// and only if the fit is unlikely to be chance.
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

/// Returns the narrower type, if every mismatch is the expected value rounded to one.
std::optional<NumberType> narrowed_to(const Evidence& evidence);
/// Returns whether `got` has exactly the values of `want`, in any order.
bool is_permutation(const Diff& diff);

}  // namespace ferry::comparison
