#pragma once

#include "mirror/selection.hpp"

namespace ferry::mirror {

/// Turns a graph into the device's copy of it, and back.
class Translator {
 public:
  /// `base` is what a kernel's pointer to the copy's first byte holds.
  Translator(const Topology& topology, std::uint64_t base) : topology_(topology), base_(base) {}

  /// Writes those of the pieces' bytes that fall in `window`, which starts at `offset` of the copy.
  void pack(const Pieces& pieces, std::size_t offset, std::span<std::byte> window) const;

  /// Replaces the device's pointers with the host's in the downloaded `image`. Throws a
  /// Topology::Refusal for a pointer that it cannot translate.
  void restore_pointers(const Selection& selection, std::byte* image) const;

 private:
  using Words = std::array<std::uint64_t, 3>;

  /// Returns the words that the device has in a link's slot, and how many of their bytes replace
  /// the host's.
  std::pair<Words, std::size_t> on_device(const Link& link) const;
  std::optional<Problem> restore(const Link& link, std::byte* slot) const;

  const Topology& topology_;
  std::uint64_t base_;
};

/// Exchanges the pieces of `image` with the host's, so that a second call undoes the first.
void exchange(const Selection& selection, std::byte* image);

}  // namespace ferry::mirror
