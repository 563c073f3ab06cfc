#pragma once

#include "ops/convert/conversion.hpp"

namespace ferry::ops {

/// Queues a conversion that leaves each element in its place. One index of the converter's axis
/// lasts for `stride` elements. The arrays are checked, and have elements.
void convert_in_order(DeviceState& device, backend::Queue& queue, const Region& out,
                      const Region& in, const Converter& converter, std::size_t stride);

}  // namespace ferry::ops
