#pragma once

#include <span>

#include "mirror/link.hpp"

namespace ferry::mirror {

/// A link's index, with one of its addresses or offsets as a sort key.
struct Keyed {
  std::size_t key;
  std::size_t link;
};

/// Bytes that are contiguous on the host and in the device's copy.
struct Piece {
  Address host;
  std::size_t offset;
  std::size_t bytes;

  std::size_t end() const { return offset + bytes; }
};

/// Pieces are kept sorted by offset, and do not overlap.
using Pieces = Table<Piece>;

/// Sorts the pieces, merges those that overlap or touch, and drops empty ones.
void normalise(Pieces& pieces);
/// Returns the pieces that have a byte in [begin, end).
std::span<const Piece> pieces_in(std::span<const Piece> pieces, std::size_t begin, std::size_t end);

/// How much host memory the links reach.
std::size_t bytes_reached(const Links& links);

/// Links, sorted by the offset of each pointer in the device's copy.
using Slots = Table<Keyed>;

/// Every link must have its target_offset set, and none may be unlinked.
Slots index_slots(const Links& links);
std::span<const Keyed> slots_in(const Slots& slots, std::size_t begin, std::size_t end);
/// Null if no pointer lies there.
const Keyed* slot_at(const Slots& slots, std::size_t offset);

struct Spacing {
  std::size_t view_alignment;  ///< The alignment of an array that may be viewed.
  bool has_margins;  ///< Whether a gap follows each block, so that the checker sees overruns.
};

/// Where each byte of a graph lies in the device's copy. It never changes after construction.
class Placement {
 public:
  /// Sets each link's target_offset.
  Placement(Links& links, Spacing spacing);

  std::size_t bytes() const { return blocks_.back().end() + 1; }
  /// The roots' block comes first.
  const Pieces& blocks() const { return blocks_; }

  // These return the block that holds the position, or null. A block's end counts as inside it,
  // since a pointer may point there.
  const Piece* block_at_host(Address address) const;
  const Piece* block_at_offset(std::size_t offset) const;

 private:
  Pieces blocks_;
};

}  // namespace ferry::mirror
