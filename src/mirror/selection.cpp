#include "mirror/selection.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/arithmetic.hpp"

namespace ferry::mirror {
namespace {

Piece target_of(const Link& link) { return {link.target, link.target_offset, link.bytes()}; }

Pieces targets(const Links& links, auto is_wanted) {
  Pieces pieces;
  for (const Link& link : links) {
    if (link.count != 0 && !link.is_unlinked && is_wanted(*link.member))
      pieces.push_back(target_of(link));
  }
  normalise(pieces);
  return pieces;
}

/// The set of slots that have been seen. Pieces may overlap a great deal, so it skips a stretch of
/// seen slots in a few steps, by path compression. Its pages are made on demand, so that a small
/// part of a graph costs little.
class SeenSlots {
 public:
  void add(std::size_t slot) { skip(slot) = 1; }

  std::size_t next_unseen(std::size_t slot) {
    while (const std::uint32_t step = skip(slot)) {
      const std::uint32_t further = step + skip(slot + step);
      slot += skip(slot) = further;
    }
    return slot;
  }

 private:
  static constexpr std::size_t page_slots = 512;

  std::uint32_t& skip(std::size_t slot) {
    if (!page_ || slot / page_slots != page_number_)
      page_ = &pages_[page_number_ = slot / page_slots];
    return (*page_)[slot % page_slots];
  }

  std::unordered_map<std::size_t, std::array<std::uint32_t, page_slots>> pages_;
  std::size_t page_number_ = 0;
  std::array<std::uint32_t, page_slots>* page_ = nullptr;
};

/// The pieces, and all that they reach through the members that are wanted.
Pieces follow(const Wiring& wiring, Pieces pieces, auto is_wanted) {
  const Slots& slots = wiring.slots;
  SeenSlots seen;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::span within = slots_in(slots, pieces[i].offset, pieces[i].end());
    const auto first = static_cast<std::size_t>(within.data() - slots.data());
    for (std::size_t slot = first; (slot = seen.next_unseen(slot)) < first + within.size();) {
      seen.add(slot);
      const Link& link = wiring.links[slots[slot].link];
      if (link.count != 0 && is_wanted(*link.member)) pieces.push_back(target_of(link));
    }
  }
  normalise(pieces);
  return pieces;
}

bool any(const Member&) { return true; }

std::size_t bytes_in(const Pieces& pieces, Run run) {
  std::size_t bytes = 0;
  for (const Piece& piece : pieces_in(pieces, run.begin, run.end)) {
    bytes += std::min(piece.end(), run.end) - std::max(piece.offset, run.begin);
  }
  return bytes;
}

}  // namespace

Pieces select(const Topology& topology, const detail::Part& part) {
  Pieces pieces;
  for (std::size_t i = 0; i < part.count; ++i) {
    pieces.push_back(topology.locate(address_of(part.first) + i * part.stride, part.bytes));
  }
  return follow(topology.wiring(), std::move(pieces), any);
}

Watched links_near(const Topology& topology, const detail::Part& part, const Pieces& pieces,
                   std::size_t object_bytes) {
  // Sorting a large share of the links would take longer than checking all of them.
  const std::size_t most = topology.links().size() / 8;
  if (part.count > 1 && part.count > most) return {};
  std::vector<std::size_t> near;
  const auto add = [&](std::size_t begin, std::size_t end) {
    for (const Keyed& slot : slots_in(topology.slots(), begin, end)) near.push_back(slot.link);
  };
  for (const Piece& piece : pieces) {
    add(piece.offset, piece.end());
    if (near.size() > std::max<std::size_t>(most, 64)) return {};
  }
  for (std::size_t i = 0; i < part.count; ++i) {
    const Piece named = topology.locate(address_of(part.first) + i * part.stride, part.bytes);
    const Piece& block = *topology.placement().block_at_offset(named.offset);
    add(named.offset - std::min(named.offset - block.offset, object_bytes),
        std::min(named.end() + object_bytes, block.end()));
  }
  std::ranges::sort(near);
  return near;
}

void require_closed(const Pieces& part, const Wiring& wiring) {
  for (const Piece& piece : part) {
    for (const Keyed& slot : slots_in(wiring.slots, piece.offset, piece.end())) {
      const Link& link = wiring.links[slot.link];
      if (link.count == 0 || link.member->is_to_const) continue;
      const std::span home = pieces_in(part, link.target_offset, link.target_offset + 1);
      if (home.empty() || home.front().end() < target_of(link).end()) {
        throw Topology::Refusal{
            link,
            {"came back relinked or longer, reaching memory that this pull leaves out",
             "Pull the whole Mirror."}};
      }
    }
  }
}

Pieces select_read_only(const Wiring& wiring, const Pieces& before) {
  // A container's elements are as const as the memory that it lies in.
  const auto can_write = [](const Member& member) {
    return !member.is_to_const && !is_container(member);
  };
  const Pieces writable = follow(wiring, targets(wiring.links, can_write), is_container);
  Pieces candidates = targets(wiring.links, any);
  candidates.insert(candidates.end(), before.begin(), before.end());
  normalise(candidates);
  return subtract(candidates, writable);
}

Pieces subtract(const Pieces& pieces, const Pieces& holes) {
  Pieces rest;
  rest.reserve(pieces.size() + holes.size());
  for (const Piece& piece : pieces) {
    std::size_t begin = piece.offset;
    const auto keep_until = [&](std::size_t end) {
      if (begin < end) rest.push_back({piece.host + (begin - piece.offset), begin, end - begin});
    };
    for (const Piece& hole : pieces_in(holes, piece.offset, piece.end())) {
      keep_until(hole.offset);
      begin = hole.end();
    }
    keep_until(piece.end());
  }
  return rest;
}

Pieces touching(const Pieces& holes, const Pieces& pieces) {
  Pieces found;
  for (const Piece& piece : pieces) {
    const std::span near = pieces_in(holes, piece.offset, piece.end());
    found.insert(found.end(), near.begin(), near.end());
  }
  normalise(found);
  return found;
}

Selection::Selection(const Pieces& selected) : pieces(selected) {
  // One more transfer takes as long as this many bytes would.
  constexpr std::size_t max_gap = 128 * kib;
  for (const Piece& piece : pieces) {
    if (piece.bytes == 0) continue;
    if (runs.empty() || piece.offset - runs.back().end > max_gap) runs.push_back({piece.offset, 0});
    runs.back().end = piece.end();
  }
}

bool has_other_data(const Topology& topology, const Pieces& pieces, Run run) {
  return bytes_in(pieces, run) != bytes_in(topology.placement().blocks(), run);
}

}  // namespace ferry::mirror
