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
  std::size_t shares_end_from = 0;  ///< Where the next tile's overlap starts, or 0 for none.
  bool streams = false;
};

/// Prefetches a tile's runs line by line, several runs side by side, because a core keeps more
/// cache misses in flight on a few streams than on one.
class Scout {
 public:
  Scout() = default;
  explicit Scout(const Arriving& runs) : runs_(runs) {}

  /// Prefetches about `bytes` more into L2.
  void prefetch(std::size_t bytes);

 private:
  Arriving runs_;
  std::size_t run_ = 0;
  std::size_t at_ = 0;
  std::ptrdiff_t owed_ = 0;
};

void fetch_runs(const Arriving& runs);
/// Lets the scout fetch `ratio` bytes for each that is stored, so that memory reads and writes at
/// once, as it does in a copy.
void store_runs(const Leaving& runs, Scout& scout, double ratio);

}  // namespace ferry::ops
