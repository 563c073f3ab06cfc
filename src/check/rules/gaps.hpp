#pragma once

#include "check/allocation.hpp"

// A gap is a run of an allocation's bytes that nothing has written. Each range here is a pair of
// offsets in the allocation, [first, last).
namespace ferry::check {

/// Returns a bit for each byte of the range, set if the byte is unwritten. With `spares_padding`,
/// it ignores bytes between pitched rows, and those that could be a struct's padding.
Bitmap find_gaps(AllocationRecord& allocation, std::size_t first, std::size_t last,
                 bool spares_padding);

/// Zeroes the unwritten bytes and marks them as written, so that one fault is reported once, and
/// the program goes on as it most likely would on a GPU.
void close_gaps(AllocationRecord& allocation, std::size_t first, std::size_t last);

/// Returns a bit for each element of size `bytes`, set if that element has no gap.
Bitmap whole_elements(const Bitmap& gaps, std::size_t bytes);

}  // namespace ferry::check
