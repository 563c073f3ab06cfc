#include "mirror/selection.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace ferry::mirror {
namespace {

Piece target_of(const Link& link) { return {link.target, link.target_offset, link.bytes()}; }

Pieces targets(const Links& links, bool read_only) {
  Pieces pieces;
  for (const Link& link : links) {
    if (link.is_read_only == read_only && link.count != 0) pieces.push_back(target_of(link));
  }
  normalise(pieces);
  return pieces;
}

std::size_t bytes_in(const Pieces& pieces, Run run) {
  std::size_t bytes = 0;
  for (const Piece& piece : pieces_in(pieces, run.begin, run.end)) {
    bytes += std::min(piece.end(), run.end) - std::max(piece.offset, run.begin);
  }
  return bytes;
}

}  // namespace

Pieces select(const Shape& shape, const detail::Part& part) {
  Pieces pieces;
  for (std::size_t i = 0; i < part.count; ++i) {
    pieces.push_back(shape.locate(address_of(part.first) + i * part.stride, part.bytes));
  }
  std::vector<bool> is_followed(shape.links().size());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for (const Keyed& slot : shape.placement().slots_in(pieces[i].offset, pieces[i].end())) {
      const Link& link = shape.links()[slot.link];
      if (link.count != 0 && !is_followed[slot.link]) pieces.push_back(target_of(link));
      is_followed[slot.link] = true;
    }
  }
  normalise(pieces);
  return pieces;
}

Pieces select_read_only(const Shape& shape) {
  const Pieces read_only = targets(shape.links(), true);
  return read_only.empty() ? Pieces() : subtract(read_only, targets(shape.links(), false));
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

bool has_other_data(const Shape& shape, const Pieces& pieces, Run run) {
  return bytes_in(pieces, run) != bytes_in(shape.placement().blocks(), run);
}

}  // namespace ferry::mirror
