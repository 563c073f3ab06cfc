#include "check/address_space.hpp"

#include <sys/mman.h>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace ferry::check {
namespace {
constexpr std::size_t huge_page = 2 * mib;
}

AddressSpace::AddressSpace() {
  // Try smaller sizes in turn, since some AArch64 kernels give a process only 39 address bits.
  constexpr unsigned smallest_tier_shift = 32;
  for (; tier_shift_ >= smallest_tier_shift; tier_shift_ -= 2) {
    const std::size_t bytes = (tiers_.size() << tier_shift_) + huge_page;
    void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) continue;
    madvise(start, bytes, MADV_NOHUGEPAGE);
    madvise(start, bytes, MADV_DONTDUMP);
    mapping_ = start;
    range_ = {round_up(reinterpret_cast<Address>(start), huge_page), bytes - huge_page};
    for (unsigned fewest = 2; Tier & tier : tiers_) {
      tier.slot_shift = std::min(tier.slot_shift, tier_shift_ - fewest);
      fewest += 4;
    }
    return;
  }
  fail(Error::Kind::out_of_memory, "the checker cannot reserve 16 GiB of addresses",
       "It uses few of them. Lift any `ulimit -v`, and do not set vm.overcommit_memory to 2.");
}

AddressSpace::~AddressSpace() { munmap(mapping_, range_.bytes + huge_page); }

std::optional<std::size_t> AddressSpace::take_slot(Tier& tier, bool is_last_resort) const {
  constexpr std::size_t most_remembered = 4096;
  const std::size_t slots = std::size_t{1} << (tier_shift_ - tier.slot_shift);
  const bool has_fresh = tier.allocations.size() < slots;
  // The widest tier has too few slots to keep many freed ones, so its slots are reused only as a
  // last resort.
  const std::size_t enough = has_fresh ? most_remembered : std::max<std::size_t>(slots / 2, 256);
  if (tier.freed.size() >= (is_last_resort ? 1 : enough)) {
    const std::size_t oldest = tier.freed.front();
    tier.freed.pop_front();
    return oldest;
  }
  if (!has_fresh) return {};
  tier.allocations.emplace_back();
  return tier.allocations.size() - 1;
}

AllocationRecord* AddressSpace::allocate(Space space, std::size_t bytes) {
  const bool is_shared = space == Space::shared || space == Space::dynamic_shared;
  const auto capacity = [](const Tier& tier) { return (std::size_t{1} << tier.slot_shift) / 2; };
  // Slots that are 16 MiB apart cost a page table each. Once a program has filled the two widest
  // tiers, its tiny allocations therefore go straight to the last tier.
  const bool is_tiny = !is_shared && bytes <= capacity(tiers_[3]) / 8;
  for (const bool is_last_resort : {false, true}) {
    for (std::size_t i = is_shared ? 2 : 0; i < tiers_.size(); ++i) {
      Tier& tier = tiers_[i];
      if (bytes > capacity(tier) || (i == 2 && is_tiny)) continue;
      const std::optional<std::size_t> slot = take_slot(tier, is_last_resort);
      if (!slot) continue;
      const Address start =
          range_.start + (i << tier_shift_) + (*slot << tier.slot_shift) + capacity(tier) / 2;
      tier.allocations[*slot] =
          std::make_unique<AllocationRecord>(AllocationRecord{space, start, bytes});
      if (bytes >= huge_page) madvise(tier.allocations[*slot]->data(), bytes, MADV_HUGEPAGE);
      return tier.allocations[*slot].get();
    }
  }
  return nullptr;
}

void AddressSpace::release(AllocationRecord& allocation) {
  madvise(allocation.data(), allocation.bytes, MADV_DONTNEED);
  const Address offset = allocation.start - range_.start;
  Tier& tier = tiers_[offset >> tier_shift_];
  tier.freed.push_back((offset & ((Address{1} << tier_shift_) - 1)) >> tier.slot_shift);
}

}  // namespace ferry::check
