#pragma once

#include <ferry/convert.hpp>
#include <memory>
#include <string>
#include <vector>

#include "ops/operands.hpp"

namespace ferry::ops {

/// The parts of a conversion that are compiled into a kernel. The default leaves words unchanged.
struct Conversion {
  NumberType from = NumberType::boolean;
  NumberType to = NumberType::boolean;
  /// The type in which the conversion computes.
  NumberType value = NumberType::boolean;
  /// The input's axis, where there are several scalings.
  std::uint32_t axis = 0;
  /// The number of scale and offset pairs: 0 for a plain cast, 1, or one for each index of the
  /// axis.
  std::size_t scalings = 0;

  bool changes_words() const { return from != to || scalings != 0; }
  bool is_by_index() const { return scalings > 1; }
  bool operator==(const Conversion&) const = default;
};

struct Scaling {
  double scale;
  double offset;
};

/// A Convert, checked against its array.
struct Converter {
  Conversion conversion;
  std::vector<Scaling> scalings;
};

Converter make_converter(const DeviceInfo& device, NumberType to, NumberType from,
                         const Shape& shape, const Convert& how);

/// Returns the defines of conversion.h, as "NAME=VALUE;NAME=VALUE;". `word_bytes` matters only if
/// the conversion leaves words unchanged.
std::string conversion_defines(const Conversion& conversion, std::size_t word_bytes);

/// The arguments for KERNEL_SCALING_PARAMETERS in conversion.h. A table of scalings is uploaded
/// once, and cached with the device's plans.
class ScalingOperands {
 public:
  ScalingOperands(DeviceState& device, const Converter& converter);

  detail::Argument scale() const { return detail::to_argument(only_.scale); }
  detail::Argument offset() const { return detail::to_argument(only_.offset); }
  detail::Argument table() const;

 private:
  Scaling only_{1, 0};
  std::shared_ptr<const Region> table_;
};

}  // namespace ferry::ops
