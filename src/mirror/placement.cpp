#include "mirror/placement.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"

namespace ferry::mirror {
namespace {

/// Kernels load arrays this many bytes at a time, counting on the alignment that malloc gives.
constexpr std::size_t vector_bytes = 16;

/// Sorts the links from `first` on by `key_of`. The keys are read in parallel, since one core
/// reaches only a fraction of the memory's speed.
Table<Keyed> sorted_by(const Links& links, std::size_t first, auto key_of) {
  Table<Keyed> entries(links.size() - first);
  parallel_pieces(entries.size(), 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) entries[i] = {key_of(links[first + i]), first + i};
  });
  // This is three times as fast as std::sort, and linear on sorted input, which is common here.
  boost::sort::pdqsort_branchless(entries.begin(), entries.end(),
                                  [](const Keyed& a, const Keyed& b) { return a.key < b.key; });
  return entries;
}

/// Sorts the links by target and drops null ones. The first link is always kept, though it may be
/// null if the roots are an empty range.
Table<Keyed> targets_in_order(const Links& links) {
  // At one address, empty targets come first, since they may point to the end of the previous
  // array.
  Table<Keyed> targets = sorted_by(
      links, 0, [](const Link& link) { return 2 * link.target + (link.count == 0 ? 0 : 1); });
  std::erase_if(targets, [](const Keyed& target) { return target.key == 0 && target.link != 0; });
  for (Keyed& target : targets) target.key /= 2;
  return targets;
}

/// Host memory that has to stay together, and the targets that lie in it.
struct Cluster {
  Address start;
  Address end;
  std::size_t alignment;
  std::size_t targets;
  bool has_array;
};

/// Returns whether an array at the start of `after` has the same element type as one in `before`.
bool continues_array(const Links& links, std::span<const Keyed> before,
                     std::span<const Keyed> after) {
  const Member* tried = nullptr;
  for (const auto& [address, index] : after) {
    if (address != after.front().key) break;
    const Member* const member = links[index].member;
    if (member->kind == Member::Kind::one || std::exchange(tried, member) == member) continue;
    const auto is_alike = [&](const Keyed& earlier) {
      const Member& other = *links[earlier.link].member;
      return other.kind != Member::Kind::one && other.target == member->target;
    };
    if (std::ranges::any_of(before.rbegin(), before.rend(), is_alike)) return true;
  }
  return false;
}

/// Takes the targets that overlap the first, from the front of `targets`.
Cluster first_cluster(const Links& links, std::span<const Keyed> targets) {
  const Address roots = links.front().target;
  Cluster cluster{targets.front().key, targets.front().key, 1, 0, false};
  // A pointer at the cluster's end may belong to the memory on either side, so the two stay
  // together.
  bool ends_in_pointer = true;
  for (const auto& [address, index] : targets) {
    if (address > cluster.end) break;
    const Link& link = links[index];
    const Layout& layout = link.member->target();
    if (address == cluster.end && address != cluster.start && link.count != 0) {
      if (address == roots) break;  // The roots start a block of their own where they can.
      // Nodes from one pool join up, to be copied together.
      const bool is_node = link.member->kind == Member::Kind::one && !layout.members.empty() &&
                           layout.alignment <= cluster.alignment;
      if (!is_node && !ends_in_pointer) {
        // The rows of one matrix join up too, since a kernel may index them all from the first row.
        if (!continues_array(links, targets.first(cluster.targets),
                             targets.subspan(cluster.targets)))
          break;
        if (cluster.start != roots) cluster.alignment = std::max(cluster.alignment, vector_bytes);
      }
    }
    const Address end = address + link.count * layout.type.size;
    if (end >= cluster.end) ends_in_pointer = link.count == 0;
    cluster.end = std::max(cluster.end, end);
    cluster.alignment = std::max(cluster.alignment, layout.alignment);
    cluster.has_array |= link.member->kind != Member::Kind::one;
    ++cluster.targets;
  }
  return cluster;
}

}  // namespace

void normalise(Pieces& pieces) {
  if (!std::ranges::is_sorted(pieces, {}, &Piece::offset))
    std::ranges::sort(pieces, {}, &Piece::offset);
  std::size_t kept = 0;
  for (const Piece piece : pieces) {
    if (piece.bytes == 0) continue;
    // Blocks never touch, so pieces that do are of one block.
    if (Piece* const last = kept == 0 ? nullptr : &pieces[kept - 1];
        last && piece.offset <= last->end()) {
      last->bytes = std::max(last->end(), piece.end()) - last->offset;
    } else {
      pieces[kept++] = piece;
    }
  }
  pieces.resize(kept);
}

std::span<const Piece> pieces_in(std::span<const Piece> pieces, std::size_t begin,
                                 std::size_t end) {
  const auto first = std::ranges::upper_bound(pieces, begin, {}, &Piece::end);
  return {first, std::ranges::lower_bound(first, pieces.end(), end, {}, &Piece::offset)};
}

std::size_t bytes_reached(const Links& links) {
  std::size_t bytes = 0;
  Address covered = 0;
  for (const auto& [address, index] : targets_in_order(links)) {
    const Address end = std::max(covered, address + links[index].bytes());
    bytes += end - std::max(covered, address);
    covered = end;
  }
  return bytes;
}

Slots index_slots(const Links& links) {
  return sorted_by(links, 1, [&](const Link& link) {
    return links[link.parent].target_offset + (link.slot - links[link.parent].target);
  });
}

std::span<const Keyed> slots_in(const Slots& slots, std::size_t begin, std::size_t end) {
  const auto first = std::ranges::lower_bound(slots, begin, {}, &Keyed::key);
  return {first, std::ranges::lower_bound(first, slots.end(), end, {}, &Keyed::key)};
}

const Keyed* slot_at(const Slots& slots, std::size_t offset) {
  const auto found = std::ranges::lower_bound(slots, offset, {}, &Keyed::key);
  return found != slots.end() && found->key == offset ? &*found : nullptr;
}

Placement::Placement(Links& links, Spacing spacing) {
  constexpr std::size_t widest_margin = 64 << 10;
  const std::size_t view_alignment = spacing.view_alignment;
  const Table<Keyed> targets = targets_in_order(links);
  const bool is_small_graph = targets.size() <= 1024;
  blocks_.reserve(targets.size());
  std::size_t next_offset = 0;
  const auto place_all = [&](std::span<const Keyed> rest) {
    while (!rest.empty()) {
      const Cluster cluster = first_cluster(links, rest);
      const std::size_t bytes = cluster.end - cluster.start;
      std::size_t step = cluster.has_array && bytes >= vector_bytes ? vector_bytes : 1;
      // Use the wider alignment of a view only where its padding costs little.
      if (is_small_graph || bytes >= 8 * view_alignment) step = view_alignment;
      const std::size_t offset = round_up(next_offset, std::max(step, cluster.alignment)) +
                                 cluster.start % cluster.alignment;
      blocks_.push_back({cluster.start, offset, bytes});
      next_offset = offset + bytes + 1;  // So that a pointer to one block's end is in no other.
      if (spacing.has_margins) next_offset += std::min(bytes, widest_margin);
      for (const auto& [address, index] : rest.first(cluster.targets)) {
        links[index].target_offset = offset + (address - cluster.start);
      }
      rest = rest.subspan(cluster.targets);
    }
  };

  // Place the blocks in address order, starting at the roots' block and wrapping round to the
  // lowest.
  std::span<const Keyed> from_roots = targets;
  for (;;) {
    const std::span cluster = from_roots.first(first_cluster(links, from_roots).targets);
    if (std::ranges::find(cluster, 0U, &Keyed::link) != cluster.end()) break;
    from_roots = from_roots.subspan(cluster.size());
  }
  place_all(from_roots);
  place_all(std::span(targets).first(targets.size() - from_roots.size()));
}

const Piece* Placement::block_at_host(Address address) const {
  // The subtraction wraps, as the blocks' order does.
  const auto rank = [first = blocks_.front().host](Address host) { return host - first; };
  const Piece& block = *std::prev(std::ranges::upper_bound(
      blocks_, rank(address), {}, [&](const Piece& each) { return rank(each.host); }));
  return address - block.host <= block.bytes ? &block : nullptr;
}

const Piece* Placement::block_at_offset(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(blocks_, offset, {}, &Piece::offset);
  return next != blocks_.begin() && offset <= std::prev(next)->end() ? &*std::prev(next) : nullptr;
}

}  // namespace ferry::mirror
