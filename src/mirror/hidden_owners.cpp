#include "mirror/hidden_owners.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "mirror/names.hpp"

namespace ferry::mirror {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the types nest by value.
bool has_unchecked_class(const Layout& layout) {
  for (const Member& member : layout.members) {
    if (member.kind == Member::Kind::inside && has_unchecked_class(member.target())) return true;
  }
  return layout.may_hide_owner;
}

/// Guesses whether `word` is a host address. A value below 2^40 may well be a count, or two
/// numbers.
bool is_address(std::uint64_t word) {
  return word >> 40 != 0 && word >> 48 == 0 && is_readable(bytes_at(word));
}

void check_objects(const Topology& topology, const Link& link, const Piece& piece,
                   const std::byte* image) {
  const Layout& layout = link.member->target();
  const std::size_t begin = round_up(std::max(piece.offset, link.target_offset), sizeof(Address));
  const std::size_t end = std::min(piece.end(), link.target_offset + link.bytes());
  for (std::size_t at = begin; at + sizeof(Address) <= end; at += sizeof(Address)) {
    const auto hosts = load<Address>(bytes_at(piece.host + (at - piece.offset)));
    if (hosts == load<Address>(image + at) || slot_at(topology.slots(), at) || !is_address(hosts))
      continue;
    refuse(fmt::format("{0} has an address at byte {1}, which ferry::pointers<{0}> leaves out, and "
                       "this pull would replace it with another",
                       type_name(layout), (at - link.target_offset) % layout.type.size),
           "List that member: with opaque() if only the host uses it, as it does a std::string.");
  }
}

}  // namespace

bool may_hide_owners(const Layout& root) {
  return std::ranges::any_of(types_below(root), &Layout::may_hide_owner);
}

void require_no_hidden_owner(const Topology& topology, const Watched& watched, const Pieces& pieces,
                             const std::byte* image) {
  const auto check = [&](const Link& link) {
    if (link.count == 0 || !has_unchecked_class(link.member->target())) return;
    for (const Piece& piece :
         pieces_in(pieces, link.target_offset, link.target_offset + link.bytes()))
      check_objects(topology, link, piece, image);
  };
  if (!watched) return static_cast<void>(std::ranges::for_each(topology.links(), check));
  for (const std::size_t index : *watched) check(topology.links()[index]);
}

}  // namespace ferry::mirror
