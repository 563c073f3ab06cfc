#include "mirror/shape.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "mirror/names.hpp"

namespace ferry::mirror {
namespace {

constexpr const char* remirror = "Make a new Mirror, or describe the member by a capacity.";

Problem changed_shape(std::string_view how) {
  return {fmt::format("{}: the graph's shape has changed since the upload", how), remirror};
}

Link root_link(const detail::Graph& graph, const Member& member) {
  return {&member, 0, 0, address_of(graph.roots.data), graph.roots.count, 0, 0, 0, graph.is_const};
}

}  // namespace

Shape::Shape(detail::Graph graph, std::size_t view_alignment)
    : graph_(std::move(graph)),
      root_member_{.kind = graph_.is_range ? Member::Kind::many : Member::Kind::one,
                   .target = graph_.layout},
      links_(walk(root_link(graph_, root_member_))),
      placement_(links_, view_alignment) {
  for (const Piece& block : placement_.blocks()) bytes_reached_ += block.bytes;
}

/// Only the first pointer is looked for: that tells a node from the middle of one, or from numbers.
bool Shape::has_known_slots(const Layout& layout, std::size_t offset) const {
  const Member* first = nullptr;
  for (const Layout* within = &layout; !within->members.empty(); within = &first->target()) {
    first = &within->members.front();
    offset += first->offset;
    if (first->repeats == 0) return true;
    if (first->kind != Member::Kind::inside) break;
  }
  if (!first) return true;
  const Keyed* const slot = placement_.slot_at(offset);
  const Member* const known = slot ? links_[slot->link].member : nullptr;
  // A base's member is also its derived type's, and each array of pointers has its own.
  return known &&
         (known == first || (known->kind == first->kind && known->target == first->target &&
                             std::string_view(known->spelling) == first->spelling));
}

/// In the walk's order, so that nothing is read that the host may have unlinked and freed.
std::size_t Shape::next_change(std::size_t from) const {
  constexpr std::size_t lookahead = 16;
  for (std::size_t i = from; i < links_.size(); ++i) {
    if (i + lookahead < links_.size()) __builtin_prefetch(bytes_at(links_[i + lookahead].slot));
    if (!links_[i].agrees_with(links_[i].read())) return i;
  }
  return links_.size();
}

std::optional<Problem> Shape::find_misfit(const Member& member, const Reading& reading) const {
  const Address target = address_of(reading.target);
  if (target == 0 || reading.is_negative || reading.used > reading.count)
    return find_problem(member, reading);
  const Layout& layout = member.target();
  const Piece* const block = placement_.block_at_host(target);
  const std::size_t room = block ? (block->host + block->bytes - target) / layout.type.size : 0;
  if (!block || (room == 0 && reading.count != 0))
    return changed_shape("points to memory that was not mirrored");
  if (reading.count > room) {
    return changed_shape(
        fmt::format("has {}, where {} were mirrored", counted(reading.count, "element"), room));
  }
  if (reading.count == 0) return {};
  const std::size_t first = block->offset + (target - block->host);
  if (target % layout.alignment != 0 || first % layout.alignment != 0 ||
      !has_known_slots(layout, first) ||
      !has_known_slots(layout, first + (reading.count - 1) * layout.type.size)) {
    return Problem{fmt::format("points into the graph, but not to a {}", type_name(layout))};
  }
  return {};
}

Links Shape::walk_within() const {
  return walk(links_.front(), [&](const Member& member, const Reading& reading) {
    return find_misfit(member, reading);
  });
}

void Shape::check_host() {
  const Link& root = links_.front();
  if (graph_.find_roots) {
    const auto [data, count] = graph_.find_roots();
    if (!root.agrees_with({data, count})) {
      const auto [text, advice] =
          changed_shape(count == root.count ? "has moved"
                                            : fmt::format("had {} and has {}",
                                                          counted(root.count, "element"), count));
      ferry::refuse(fmt::format("{} {}", path_of(links_, 0), text), "Make a new Mirror.");
    }
  }
  const std::size_t first = next_change(1);
  if (first == links_.size()) return;
  const Link& changed = links_[first];

  try {
    if (bytes_reached(walk_within()) < bytes_reached_) {
      const std::uint64_t count = changed.read().count;
      throw Refusal{first, changed_shape(count < changed.count
                                             ? fmt::format("had {} and has {}",
                                                           counted(changed.count, "element"), count)
                                             : "has been relinked, which leaves out a part")};
    }
    apply(find_changes());
  } catch (const Refusal& refusal) {
    refuse(refusal);
  }
}

Shape::Changes Shape::find_changes() const {
  Changes changes;
  for (std::size_t i = next_change(1); i < links_.size(); i = next_change(i + 1)) {
    const Reading now = links_[i].read();
    Link link = links_[i];
    if (auto problem = find_misfit(*link.member, now)) throw Refusal{i, std::move(*problem)};
    link.target = address_of(now.target);
    link.count = now.count;
    link.target_offset = now.target ? locate(link.target, 0).offset : 0;
    changes.push_back({i, link});
  }
  return changes;
}

void Shape::apply(const Changes& changes) {
  if (changes.empty()) return;
  bytes_reached_ = bytes_reached(walk_within());
  for (const auto& [index, link] : changes) links_[index] = link;
  ++version_;
}

void Shape::refuse(const Refusal& refusal) const {
  const Link& link = links_[refusal.link];
  const Links now = walk_within();
  const auto found = std::ranges::find(now, link.slot, &Link::slot);
  const std::string path =
      found == now.end()
          ? fmt::format("the member {} of an unlinked object", member_name(*link.member))
          : path_of(now, static_cast<std::size_t>(found - now.begin()));
  ferry::refuse(fmt::format("{} {}", path, refusal.problem.text), refusal.problem.advice);
}

Piece Shape::locate(Address address, std::size_t bytes) const {
  const Piece* const block = placement_.block_at_host(address);
  if (!block || address + bytes > block->host + block->bytes) {
    ferry::refuse("that member is not of an object in the Mirror's graph",
                  "Name the member itself, as in mesh.vertices, and not a copy of it.");
  }
  return {address, block->offset + (address - block->host), bytes};
}

}  // namespace ferry::mirror
