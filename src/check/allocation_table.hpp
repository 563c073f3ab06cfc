#pragma once

#include <map>

#include "sim/checker/arena.hpp"

namespace ferry::check {

/// All memory that the checker knows: what it gave out, and what the program has told it of.
class Areas {
 public:
  explicit Areas(ferry_sim::Monitor& monitor) : monitor_(monitor) {
    monitor.allocations = arena_.range();
  }

  /// Null if there is no room.
  Area* allocate(Space space, std::size_t bytes);
  /// Memory of the program's own, which counts as written.
  Area& adopt(Space space, Address start, std::size_t bytes);
  /// An area that was adopted is destroyed, and any other stays as a record.
  void release(Area& area);

  /// The area that holds the address, or that it has strayed from within the arena.
  Area* find(Address address) {
    return is_in_arena(address) ? arena_.find(address) : find_adopted(address);
  }
  /// The live area that has all these bytes, if any.
  Area* holding(Address address, std::size_t bytes) {
    Area* const area = find(address);
    return area && !area->freed && area->holds(address, bytes) ? area : nullptr;
  }
  bool is_in_arena(Address address) const { return monitor_.allocations.holds(address); }
  /// A variable that ends or starts within a short way of the address.
  Area* find_variable_near(Address address);
  void for_each_allocated(auto visit) const { arena_.for_each(visit); }
  /// Forgets the variables of a library that is being unloaded.
  void release_variables_with_bias(Address bias);

  /// Has the host's accesses to these bytes reported, or with a `change` of -1, no longer.
  void watch(Address start, std::size_t bytes, int change);

 private:
  Area* find_adopted(Address address);

  ferry_sim::Monitor& monitor_;
  Arena arena_;
  std::map<Address, Area> adopted_;
};

/// Sets the size, with nothing written yet.
void resize(Area& area, std::size_t bytes);

}  // namespace ferry::check
