#pragma once

#include "ops/convert/conversion.hpp"

namespace ferry::ops {

/// Queues a conversion that keeps the elements in order. `stride` is the stride of the converter's
/// axis, in elements. The caller has checked the arrays, which must not be empty.
void convert_in_order(DeviceState& device, backend::Queue& queue, const Region& out,
                      const Region& in, const Converter& converter, std::size_t stride);

}  // namespace ferry::ops
