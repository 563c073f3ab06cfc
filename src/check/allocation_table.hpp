#pragma once

#include <map>

#include "check/address_space.hpp"
#include "check/monitor.hpp"

namespace ferry::check {

/// All memory that the checker knows: what it gave out, and what the program has told it of.
class AllocationTable {
 public:
  explicit AllocationTable(Monitor& monitor) : monitor_(monitor) {
    monitor.allocations = address_space_.range();
  }

  /// Null if there is no room.
  AllocationRecord* allocate(Space space, std::size_t bytes);
  /// Memory of the program's own, which counts as written.
  AllocationRecord& adopt(Space space, Address start, std::size_t bytes);
  /// An allocation that was adopted is destroyed, and any other stays as a record.
  void release(AllocationRecord& allocation);

  /// The allocation that holds the address, or that it has strayed from within the address space.
  AllocationRecord* find(Address address) {
    return is_in_address_space(address) ? address_space_.find(address) : find_adopted(address);
  }
  /// The live allocation that has all these bytes, if any.
  AllocationRecord* holding(Address address, std::size_t bytes) {
    AllocationRecord* const allocation = find(address);
    return allocation && !allocation->freed && allocation->holds(address, bytes) ? allocation
                                                                                 : nullptr;
  }
  ferry_sim::Range range() const { return address_space_.range(); }
  bool is_in_address_space(Address address) const { return monitor_.allocations.holds(address); }
  /// A variable that ends or starts within a short way of the address.
  AllocationRecord* find_variable_near(Address address);
  void for_each_allocated(auto visit) const { address_space_.for_each(visit); }
  /// Forgets the variables of a library that is being unloaded.
  void release_variables_with_bias(Address bias);

  /// Has the host's accesses to these bytes reported, or with a `change` of -1, no longer.
  void watch(Address start, std::size_t bytes, int change);

 private:
  AllocationRecord* find_adopted(Address address);

  Monitor& monitor_;
  AddressSpace address_space_;
  std::map<Address, AllocationRecord> adopted_;
};

AllocationRecord::Element element_of(const ferry_sim::Element& element);

/// Gives an allocation the name, the type and the line of its declaration.
void describe_variable(AllocationRecord& allocation, const ferry_sim::Variable& variable);

/// Sets the size, with nothing written yet.
void resize(AllocationRecord& allocation, std::size_t bytes);

}  // namespace ferry::check
