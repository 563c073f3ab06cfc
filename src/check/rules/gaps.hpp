#pragma once

#include "check/allocation.hpp"

// The bytes of an allocation that nothing has written. Ranges are offsets in it, [first, last).
namespace ferry::check {

/// A bit for each byte of the range, set if it is unwritten. With `spares_padding`, not if it lies
/// between pitched rows, or where a struct of the allocation's type could have padding.
Bitmap find_gaps(AllocationRecord& allocation, std::size_t first, std::size_t last,
                 bool spares_padding);

/// Makes the unwritten bytes zeros that count as written, so that one fault is reported once, and
/// the program goes on as it most likely would on a GPU.
void close_gaps(AllocationRecord& allocation, std::size_t first, std::size_t last);

/// A bit for each element of `bytes`, set if it has no gap.
Bitmap whole_elements(const Bitmap& gaps, std::size_t bytes);

}  // namespace ferry::check
