#include "mirror/selection.hpp"

#include <algorithm>
#include <numeric>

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

/// The pieces, and all that they reach through the members that are wanted.
Pieces follow(const Wiring& wiring, Pieces pieces, auto is_wanted) {
  // Pieces may overlap a great deal, so the slots that have been seen are skipped in a few steps.
  const Slots& slots = wiring.slots;
  Table<std::uint32_t> skip_to(slots.size() + 1);
  std::iota(skip_to.begin(), skip_to.end(), 0);
  const auto next_unseen = [&](std::size_t slot) {
    while (skip_to[slot] != slot) slot = skip_to[slot] = skip_to[skip_to[slot]];
    return slot;
  };
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::span within = slots_in(slots, pieces[i].offset, pieces[i].end());
    const auto first = static_cast<std::size_t>(within.data() - slots.data());
    for (std::size_t slot = first; (slot = next_unseen(slot)) < first + within.size();) {
      ++skip_to[slot];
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
