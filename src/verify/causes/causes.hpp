#pragma once

#include <optional>
#include <string>

#include "core/text.hpp"
#include "verify/evidence.hpp"

// One test for each Cause. It answers only after it has seen every wrong element, and only if
// chance is too poor an explanation.
namespace ferry::verify {

struct Diagnosis {
  std::string particulars;
  std::string advice;
};

using Answer = std::optional<Diagnosis>;

/// The bits of evidence that a fit needs, beyond those spent on choosing it.
constexpr double convincing = 12;

Answer test_unwritten(const Evidence& evidence);
Answer test_transposed(const Evidence& evidence);
Answer test_shifted(const Evidence& evidence);
Answer test_scaled(const Evidence& evidence);
Answer test_byte_order(const Evidence& evidence);
Answer test_not_finite(const Evidence& evidence);
Answer test_rounding(const Evidence& evidence);
Answer test_edge(const Evidence& evidence);
Answer test_reordered(const Evidence& evidence);

/// Whether got has exactly want's values.
bool is_permutation(const Comparison& comparison);

}  // namespace ferry::verify
