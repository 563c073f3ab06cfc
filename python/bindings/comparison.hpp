#pragma once

#include <ferry/compare.hpp>
#include <optional>
#include <tuple>

#include "ndarray/array_pair.hpp"

namespace ferry::python {

/// What ferry.Report has.
struct Comparison {
  Report report;
  std::optional<ArrayPair> pair{};  ///< For the picture, if they differ and one can be drawn.
};

/// A Tolerance's members, or nothing for the type's own.
using ToleranceFields = std::optional<std::tuple<double, double, std::uint64_t, double>>;

std::optional<Tolerance> tolerance_of(const ToleranceFields& fields);

}  // namespace ferry::python
