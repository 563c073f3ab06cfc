#pragma once

#include <ferry_sim/abi.h>

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "sim/checker/area.hpp"

namespace ferry::check {

/// Address space in which each area has a slot far larger than itself. So any address near it, even
/// a 32-bit index away, names that area and no other, and a stray store does no harm. A freed area
/// keeps its slot for as long as others can be found.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  ferry_sim::Range range() const { return range_; }

  /// Null if there is no room. The memory holds zeros.
  Area* allocate(Space space, std::size_t bytes);
  void release(Area& area);

  /// The area whose slot holds an address of range(), if any has had it.
  Area* find(Address address) const {
    const Address offset = address - range_.start;
    const Tier& tier = tiers_[offset >> tier_shift_];
    const std::size_t slot = (offset & ((Address{1} << tier_shift_) - 1)) >> tier.slot_shift;
    return slot < tier.areas.size() ? tier.areas[slot].get() : nullptr;
  }

  void for_each(auto visit) const {
    for (const Tier& tier : tiers_) {
      for (const std::unique_ptr<Area>& area : tier.areas) visit(*area);
    }
  }

 private:
  /// A quarter of the arena, in slots of one size.
  struct Tier {
    unsigned slot_shift;
    std::vector<std::unique_ptr<Area>> areas{};
    std::deque<std::size_t> freed{};
  };

  std::optional<std::size_t> take_slot(Tier& tier, bool is_last_resort) const;

  void* mapping_ = nullptr;
  ferry_sim::Range range_;
  unsigned tier_shift_ = 42;
  std::array<Tier, 4> tiers_{{{36}, {31}, {24}, {16}}};
};

}  // namespace ferry::check
