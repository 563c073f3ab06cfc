#include "mirror/topology.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "mirror/names.hpp"

namespace ferry::mirror {
namespace {

constexpr const char* remirror = "Make a new Mirror, or describe the member by a capacity.";

Problem changed_topology(std::string_view how) {
  return {fmt::format("{}: the graph's shape has changed since the upload", how), remirror};
}

/// Returns whether two descriptions may be of one member. A base's member is also its derived
/// type's, and an element, which has no name, may be any member.
bool may_be_the_same(const Member& a, const Member& b) {
  const std::string_view name_of_a = a.spelling;
  const std::string_view name_of_b = b.spelling;
  const bool is_alike = a.kind == b.kind || (!is_container(a) && !is_container(b));
  return is_alike && a.target == b.target &&
         (name_of_a == name_of_b || name_of_a.empty() || name_of_b.empty());
}

Link root_link(const detail::Graph& graph, const Member& member) {
  return {&member, 0, 0, address_of(graph.roots.data), graph.roots.count, 0, 0, 0, false};
}

}  // namespace

Topology::Topology(detail::Graph graph, Spacing spacing)
    : graph_(std::move(graph)),
      root_member_{.kind = graph_.is_range ? Member::Kind::many : Member::Kind::one,
                   .target = graph_.layout,
                   .is_to_const = graph_.is_const},
      wiring_{walk(root_link(graph_, root_member_))},
      placement_(wiring_.links, spacing) {
  wiring_.slots = index_slots(links());
  for (const Piece& block : placement_.blocks()) wiring_.bytes_reached += block.bytes;
}

/// Returns whether an object of `layout` plausibly starts at `offset`. Checking its first pointer
/// is enough to tell a node from the middle of one, or from plain numbers.
bool Topology::has_known_slots(const Layout& layout, std::size_t offset) const {
  const Member* first = nullptr;
  for (const Layout* within = &layout; !within->members.empty(); within = &first->target()) {
    first = &within->members.front();
    offset += first->offset;
    if (first->repeats == 0) return true;
    if (first->kind != Member::Kind::inside) break;
  }
  if (!first) return true;
  return std::ranges::any_of(slots_in(slots(), offset, offset + 1), [&](const Keyed& slot) {
    return may_be_the_same(*links()[slot.link].member, *first);
  });
}

/// Checks the links in the walk's order, so that it reads nothing that the host has unlinked and
/// freed.
const Link* Topology::first_change(const Watched& watched) const {
  if (watched) {
    const auto found = std::ranges::find_if(
        *watched, [&](std::size_t i) { return !links()[i].agrees_with(links()[i].read()); });
    return found == watched->end() ? nullptr : &links()[*found];
  }
  constexpr std::size_t lookahead = 16;
  const std::span all = links();
  for (std::size_t i = 1; i < all.size(); ++i) {
    if (i + lookahead < all.size()) __builtin_prefetch(bytes_at(all[i + lookahead].slot));
    if (!all[i].agrees_with(all[i].read())) return &all[i];
  }
  return nullptr;
}

std::optional<Problem> Topology::find_misfit(const Member& member, const Reading& reading) const {
  const Address target = address_of(reading.target);
  if (target == 0 || reading.is_negative || reading.used > reading.count)
    return find_problem(member, reading);
  const Layout& layout = member.target();
  const Piece* const block = placement_.block_at_host(target);
  const std::size_t room = block ? (block->host + block->bytes - target) / layout.type.size : 0;
  if (!block || (room == 0 && reading.count != 0))
    return changed_topology("points to memory that was not mirrored");
  if (reading.count > room) {
    return changed_topology(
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

/// Reports an optional that has gained or lost its value. The pointers in a value are known only if
/// it was there at the upload.
std::optional<Problem> Topology::find_switch(const Link& link, const Reading& reading) const {
  const Keyed* const slot = slot_at(slots(), locate(link.slot, 1).offset);
  if (slot && links()[slot->link].count == reading.count) return {};
  return Problem{
      fmt::format("has {} its value since the upload", reading.count == 0 ? "lost" : "gained"),
      "Make a new Mirror."};
}

Wiring Topology::walk_within() const {
  Wiring reached{walk(links().front(), [&](const Link& link, const Reading& reading) {
    return is_optional(*link.member) ? find_switch(link, reading)
                                     : find_misfit(*link.member, reading);
  })};
  reached.bytes_reached = bytes_reached(reached.links);
  return reached;
}

std::size_t Topology::find_target_offset(const Link& link) const {
  if (link.target == 0) return 0;
  const Piece* block = placement_.block_at_host(link.target);
  if (link.count == 0 && link.target == block->host) {
    // One array's start may also be the end of an array of another type. A cursor that has advanced
    // to that end stays with the array that it came from.
    const Keyed* const slot = slot_at(slots(), locate(link.slot, 1).offset);
    if (const Link* const old = slot ? &links()[slot->link] : nullptr; old && old->target != 0) {
      const Piece* const home = placement_.block_at_offset(old->target_offset);
      if (home->host + home->bytes == link.target) block = home;
    }
  }
  return block->offset + (link.target - block->host);
}

/// Sets the links' offsets, and adds the pointers that the root no longer reaches, which are still
/// copied.
Wiring Topology::complete(Wiring reached) const {
  Links& all = reached.links;
  for (Link& link : std::span(all).subspan(1)) link.target_offset = find_target_offset(link);
  const Slots linked = index_slots(all);
  Slots unlinked;
  for (const auto& [offset, index] : slots()) {
    if (slot_at(linked, offset)) continue;
    unlinked.push_back({offset, all.size()});
    Link& link = all.emplace_back(links()[index]);
    link.is_unlinked = true;
    const Reading now = link.read();
    if (link.agrees_with(now)) continue;
    if (is_optional(*link.member)) throw Refusal{link, find_switch(link, now).value()};
    if (auto problem = find_misfit(*link.member, now)) throw Refusal{link, std::move(*problem)};
    link.target = address_of(now.target);
    link.count = now.count;
    link.target_offset = find_target_offset(link);
  }
  reached.slots.resize(linked.size() + unlinked.size());
  std::ranges::merge(linked, unlinked, reached.slots.begin(), {}, &Keyed::key, &Keyed::key);
  return reached;
}

void Topology::check_host(const Watched& watched) {
  const Link& root = links().front();
  if (graph_.find_roots) {
    const auto [data, count] = graph_.find_roots();
    if (!root.agrees_with({data, count})) {
      const auto [text, advice] = changed_topology(
          count == root.count
              ? "has moved"
              : fmt::format("had {} and has {}", counted(root.count, "element"), count));
      ferry::refuse(fmt::format("{} {}", path_of(links(), 0), text), "Make a new Mirror.");
    }
  }
  const Link* const changed = first_change(watched);
  if (!changed) return;

  try {
    Wiring reached = walk_within();
    if (reached.bytes_reached < wiring_.bytes_reached) {
      const std::uint64_t count = changed->read().count;
      throw Refusal{*changed,
                    changed_topology(count < changed->count
                                         ? fmt::format("had {} and has {}",
                                                       counted(changed->count, "element"), count)
                                         : "has been relinked, which leaves out a part")};
    }
    apply(complete(std::move(reached)));
  } catch (const Refusal& refusal) {
    refuse(refusal);
  }
}

std::optional<Wiring> Topology::find_changes(const Watched& watched) const {
  return first_change(watched) ? std::optional(complete(walk_within())) : std::nullopt;
}

void Topology::apply(Wiring wiring) {
  wiring_ = std::move(wiring);
  ++version_;
}

void Topology::refuse(const Refusal& refusal) const {
  const Link& link = refusal.link;
  const Links now = walk_within().links;
  const auto found = std::ranges::find(now, link.slot, &Link::slot);
  const std::string path =
      found == now.end()
          ? fmt::format("the member {} of an unlinked object", member_name(*link.member))
          : path_of(now, static_cast<std::size_t>(found - now.begin()));
  ferry::refuse(fmt::format("{} {}", path, refusal.problem.text), refusal.problem.advice);
}

Piece Topology::locate(Address address, std::size_t bytes) const {
  const Piece* const block = placement_.block_at_host(address);
  if (!block || address + bytes > block->host + block->bytes) {
    ferry::refuse("that member is not of an object in the Mirror's graph",
                  "Name the member itself, as in mesh.vertices, and not a copy of it.");
  }
  return {address, block->offset + (address - block->host), bytes};
}

}  // namespace ferry::mirror
