#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "check/allocation.hpp"
#include "executor/abi.hpp"

namespace ferry::check {

/// A reserved range of addresses in which each allocation has a slot far larger than itself. Any
/// address near an allocation, even a 32-bit index away, therefore identifies that allocation and
/// no other, and a stray store does no harm. A freed allocation keeps its slot while enough other
/// slots are available, so that a use after free is recognised.
class AddressSpace {
 public:
  AddressSpace();
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace();

  ferry_sim::Range range() const { return range_; }

  /// Returns a new allocation that holds zeros, or null if there is no room.
  AllocationRecord* allocate(Space space, std::size_t bytes);
  void release(AllocationRecord& allocation);

  /// Returns the allocation, live or freed, whose slot holds the address, or null if the slot has
  /// never been used. The address must be within range().
  AllocationRecord* find(Address address) const {
    const Address offset = address - range_.start;
    const Tier& tier = tiers_[offset >> tier_shift_];
    const std::size_t slot = (offset & ((Address{1} << tier_shift_) - 1)) >> tier.slot_shift;
    return slot < tier.allocations.size() ? tier.allocations[slot].get() : nullptr;
  }

  void for_each(auto visit) const {
    for (const Tier& tier : tiers_) {
      for (const std::unique_ptr<AllocationRecord>& allocation : tier.allocations)
        visit(*allocation);
    }
  }

 private:
  /// A quarter of the address space, in slots of one size.
  struct Tier {
    unsigned slot_shift;
    std::vector<std::unique_ptr<AllocationRecord>> allocations{};
    std::deque<std::size_t> freed{};
  };

  std::optional<std::size_t> take_slot(Tier& tier, bool is_last_resort) const;

  void* mapping_ = nullptr;
  ferry_sim::Range range_;
  unsigned tier_shift_ = 42;
  std::array<Tier, 4> tiers_{{{36}, {31}, {24}, {16}}};
};

}  // namespace ferry::check
