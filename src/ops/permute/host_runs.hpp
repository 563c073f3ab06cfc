#pragma once

#include <cstddef>
#include <span>

namespace ferry::ops {

/// A tile's runs in an array, and in its stage.
template <class ArrayByte, class StageByte>
struct StagedRuns {
  ArrayByte* start = nullptr;
  std::span<const std::size_t> offsets{};  ///< From `start`.
  std::size_t bytes = 0;
  StageByte* stage = nullptr;
  std::size_t pitch = 0;
};

using Arriving = StagedRuns<const std::byte, std::byte>;

struct Leaving : StagedRuns<std::byte, const std::byte> {
  /// Tiles that overlap divide each run at the first cache line of their overlap.
  bool shares_start = false;
  std::size_t shares_end_from = 0;  ///< Or 0 if it does not.
  bool streams = false;
};

/// Fetches one tile and stores another in turns, so that memory reads and writes at once, as it
/// does in a copy. Either may be empty.
void exchange_runs(const Arriving& arriving, const Leaving& leaving);

}  // namespace ferry::ops
