#include "sim/checker/areas.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace ferry::check {

void resize(Area& area, std::size_t bytes) {
  area.bytes = bytes;
  if (bytes == area.written.size()) return area.written.assign(0, bytes, false);
  area.written = Bitmap(bytes);
  area.shadow.clear();
  area.shadow.resize(divide_up(bytes, shadow_page_bytes));
}

Area* Areas::allocate(Space space, std::size_t bytes) {
  Area* const area = arena_.allocate(space, bytes);
  if (!area) return nullptr;
  area->made = Stack::capture();
  if (space == Space::dynamic_shared) return area;
  resize(*area, bytes);
  if (area->is_open_to_host()) std::fill_n(area->data(), bytes, poison);
  return area;
}

Area& Areas::adopt(Space space, Address start, std::size_t bytes) {
  const auto [entry, is_new] = adopted_.try_emplace(start, Area{space, start, bytes});
  Area& area = entry->second;
  if (!is_new) return area;
  resize(area, bytes);
  area.written.set(0, bytes);
  watch(start, bytes, 1);
  return area;
}

void Areas::release(Area& area) {
  if (!is_in_arena(area.start)) {
    watch(area.start, area.bytes, -1);
    adopted_.erase(adopted_.find(area.start));
    return;
  }
  area.freed = Stack::capture();
  area.written = {};
  area.shadow.clear();
  area.shadow.shrink_to_fit();
  area.writer = {};
  arena_.release(area);
}

void Areas::release_variables_with_bias(Address bias) {
  for (auto next = adopted_.begin(); next != adopted_.end();) {
    Area& area = next++->second;
    const std::optional<Segment> segment = segment_at(area.start);
    if (segment && segment->bias == bias) release(area);
  }
}

Area* Areas::find_adopted(Address address) {
  const auto after = adopted_.upper_bound(address);
  if (after == adopted_.begin()) return nullptr;
  Area& area = std::prev(after)->second;
  return area.holds(address, 1) ? &area : nullptr;
}

Area* Areas::find_variable_near(Address address) {
  constexpr std::size_t reach = 16 * kib;
  const auto after = adopted_.upper_bound(address);
  if (after != adopted_.begin()) {
    Area& before = std::prev(after)->second;
    if (before.is_variable() && address - before.start < before.bytes + reach) return &before;
  }
  const bool is_near = after != adopted_.end() && after->first - address < reach;
  return is_near && after->second.is_variable() ? &after->second : nullptr;
}

void Areas::watch(Address start, std::size_t bytes, int change) {
  using ferry_sim::Monitor;
  // From a page earlier, since the hooks ask only about the start of an access of up to a page.
  for (Address page = start / Monitor::page_bytes - 1; page * Monitor::page_bytes < start + bytes;
       ++page) {
    __atomic_fetch_add(&monitor_.watchers[page % Monitor::buckets], static_cast<unsigned>(change),
                       __ATOMIC_RELAXED);
  }
}

}  // namespace ferry::check
