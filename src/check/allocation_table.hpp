#pragma once

#include <map>

#include "check/address_space.hpp"
#include "check/monitor.hpp"

namespace ferry::check {

/// All memory that the checker knows: what it has allocated, and what the program has registered.
class AllocationTable {
 public:
  explicit AllocationTable(Monitor& monitor) : monitor_(monitor) {
    monitor.allocations = address_space_.range();
  }

  /// Returns null if there is no room.
  AllocationRecord* allocate(Space space, std::size_t bytes);
  /// Starts tracking memory that the program owns. All of it counts as written.
  AllocationRecord& adopt(Space space, Address start, std::size_t bytes);
  /// Destroys the record of adopted memory. For other memory, it frees the bytes and keeps the
  /// record, so that a later use can be reported.
  void release(AllocationRecord& allocation);

  /// Returns the allocation that holds the address, or null. Within the checker's address space, an
  /// address that is out of bounds still finds the allocation whose slot it is in.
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
  /// Returns a variable that ends shortly before the address or starts shortly after it, or null.
  AllocationRecord* find_variable_near(Address address);
  void for_each_allocated(auto visit) const { address_space_.for_each(visit); }
  /// Forgets the variables of a library that is being unloaded.
  void release_variables_with_bias(Address bias);

  /// With a `change` of 1, asks the hooks to report the host's accesses to these bytes. A `change`
  /// of -1 withdraws the request.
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

/// Sets the allocation's size, and marks all of it as unwritten.
void resize(AllocationRecord& allocation, std::size_t bytes);

}  // namespace ferry::check
