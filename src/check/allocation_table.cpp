#include "check/allocation_table.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/symbols.hpp"

namespace ferry::check {

void resize(AllocationRecord& allocation, std::size_t bytes) {
  allocation.bytes = bytes;
  allocation.marks.clear();
  if (bytes == allocation.written.size()) return allocation.written.assign(0, bytes, false);
  allocation.written = Bitmap(bytes);
  allocation.shadow.clear();
  allocation.shadow.resize(divide_up(bytes, shadow_page_bytes));
}

AllocationRecord* AllocationTable::allocate(Space space, std::size_t bytes) {
  AllocationRecord* const allocation = address_space_.allocate(space, bytes);
  if (!allocation) return nullptr;
  allocation->made = Stack::capture();
  if (space == Space::dynamic_shared) return allocation;
  resize(*allocation, bytes);
  if (allocation->is_open_to_host()) std::fill_n(allocation->data(), bytes, poison);
  return allocation;
}

AllocationRecord& AllocationTable::adopt(Space space, Address start, std::size_t bytes) {
  const auto [entry, is_new] = adopted_.try_emplace(start, AllocationRecord{space, start, bytes});
  AllocationRecord& allocation = entry->second;
  if (!is_new) return allocation;
  resize(allocation, bytes);
  allocation.written.set(0, bytes);
  if (space != Space::literal) watch(start, bytes, 1);
  return allocation;
}

void AllocationTable::release(AllocationRecord& allocation) {
  if (!is_in_address_space(allocation.start)) {
    if (allocation.space != Space::literal) watch(allocation.start, allocation.bytes, -1);
    adopted_.erase(adopted_.find(allocation.start));
    return;
  }
  if (!allocation.freed) allocation.freed = Stack::capture();
  allocation.written = {};
  allocation.shadow.clear();
  allocation.shadow.shrink_to_fit();
  allocation.marks.clear();
  allocation.parts = {};
  allocation.writer = {};
  address_space_.release(allocation);
}

void AllocationTable::release_variables_with_bias(Address bias) {
  for (auto next = adopted_.begin(); next != adopted_.end();) {
    AllocationRecord& allocation = next++->second;
    const std::optional<Segment> segment = segment_at(allocation.start);
    if (segment && segment->bias == bias) release(allocation);
  }
}

AllocationRecord* AllocationTable::find_adopted(Address address) {
  const auto after = adopted_.upper_bound(address);
  if (after == adopted_.begin()) return nullptr;
  AllocationRecord& allocation = std::prev(after)->second;
  return allocation.holds(address, 1) ? &allocation : nullptr;
}

AllocationRecord* AllocationTable::find_variable_near(Address address) {
  // The compiler leaves a gap of twice this after each variable.
  constexpr std::size_t reach = 4 * kib;
  const auto is_declared = [](const AllocationRecord& each) {
    return each.space == Space::variable || each.space == Space::managed_variable;
  };
  const auto after = adopted_.upper_bound(address);
  if (after != adopted_.begin()) {
    AllocationRecord& before = std::prev(after)->second;
    const std::size_t most = is_declared(before) ? reach : before.space == Space::literal ? 64 : 0;
    if (address - before.start < before.bytes + most) return &before;
  }
  const bool is_near = after != adopted_.end() && after->first - address <= reach;
  return is_near && is_declared(after->second) ? &after->second : nullptr;
}

void AllocationTable::watch(Address start, std::size_t bytes, int change) {
  // Start one page early: the hooks test only the first address of an access, which may be up to a
  // page long.
  for (Address page = start / Monitor::page_bytes - 1; page * Monitor::page_bytes < start + bytes;
       ++page) {
    __atomic_fetch_add(&monitor_.watchers[page % Monitor::buckets], static_cast<unsigned>(change),
                       __ATOMIC_RELAXED);
  }
}

void describe_variable(AllocationRecord& allocation, const ferry_sim::Variable& variable) {
  allocation.name = variable.name;
  allocation.element = element_of(variable.element);
  allocation.is_in_constant_memory = variable.space == ferry_sim::Variable::Space::constant;
  allocation.is_const = variable.element.is_const;
  allocation.made = {.declared = variable.location};
}

AllocationRecord::Element element_of(const ferry_sim::Element& element) {
  if (element.bytes == 0) return {};
  return {demangle_type(element.type), element.bytes, element.alignment, element.is_scalar};
}

}  // namespace ferry::check
