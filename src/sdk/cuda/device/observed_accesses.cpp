// What a checked kernel calls before each access. Most of a check's time is spent here.
#include <bit>
#include <cstring>

#include "sdk/cuda/device/locals.hpp"

namespace {

using ferry_sim::AccessTraits;
using ferry_sim::Block;
using ferry_sim::Checks;
using ferry_sim::Local;
using ferry_sim::Shortcut;
using ferry_sim::Site;
using ferry_sim::Stamp;
using ferry_sim::Taint;
using ferry_sim::Time;

/// A function that takes threadIdx or its like by reference reads it as it would any memory.
bool is_an_index(std::uintptr_t address) {
  const auto is_in = [&](const ferry_sim::Index& index) {
    return ferry_sim::Range{reinterpret_cast<std::uintptr_t>(&index), sizeof index}.holds(address);
  };
  return is_in(threadIdx) || is_in(blockIdx) || is_in(blockDim) || is_in(gridDim);
}

Taint observe_local(Block& block, const ferry_sim::Access& access, const Local* local,
                    const Site* site) {
  const auto* const address = static_cast<const std::byte*>(const_cast<void*>(access.address));
  if (!local && block.checks->has_unlisted_locals) return 0;
  if (!local || !ferry_sim::holds(*local, address, access.bytes) || access.is_atomic() ||
      ferry_sim::is_askew(*local, access)) {
    if (!block.checks->misused_stack(access, local, site))
      block.fail(ferry_sim::Failure::bad_address, nullptr);
    return 0;
  }
  ferry_sim::Mark* const marks = local->marks + (address - local->data);
  ferry_sim::Mark any = 0;
  for (std::size_t i = 0; i < access.bytes; ++i) any |= marks[i];
  if (any == 0) return 0;
  if (access.kind == AccessTraits::Kind::read)
    return block.checks->taint_at(address, access.bytes, local, site);
  std::memset(marks, 0, access.bytes * sizeof *marks);
  return 0;
}

[[gnu::noinline]] Taint observe(Block& block, const void* pointer, std::size_t bytes,
                                std::uint64_t traits, Shortcut* shortcut, const Site* site) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (bytes == 0 || is_an_index(address)) return 0;
  const ferry_sim::Access access{std::bit_cast<AccessTraits>(traits), pointer, bytes};
  return block.own_stack.holds(address)
             ? observe_local(block, access, ferry_sim::local_near(block, pointer), site)
             : block.threads->observe(access, site, shortcut);
}

Taint observe_narrow(Block& block, const ferry_sim::NarrowAtomic& narrow, AccessTraits traits,
                     const Site* site) {
  if (narrow.only_stores && traits.kind == AccessTraits::Kind::read) return 0;
  if (narrow.only_stores) traits.update = ferry_sim::Update::store;
  traits.alignment = static_cast<std::uint8_t>(narrow.bytes);
  return observe(block, narrow.address, narrow.bytes, std::bit_cast<std::uint64_t>(traits), nullptr,
                 site);
}

/// The fast path treats a stamp as one word with the time in its top bits. The in-flight bit lies
/// above those, so a stamp that is in flight seems to be far in the future.
constexpr unsigned time_shift = Stamp::trace_bits + Stamp::thread_bits;

/// Returns whether the stamp's access is sure to come before the current thread's, by the tests
/// that need no search. `mine` is the stamp that the thread would leave.
[[gnu::always_inline]] inline bool is_ordered(std::uint64_t stamp, std::uint64_t mine,
                                              const Shortcut& shortcut,
                                              const Checks::Times& times) {
  const Time time = stamp >> time_shift;
  constexpr std::uint64_t thread_mask = ((1 << Stamp::thread_bits) - 1) << Stamp::trace_bits;
  return time < shortcut.horizon ||
         (time >= times.resumed &&
          (time < times.barrier || (time <= times.now && ((stamp ^ mine) & thread_mask) == 0)));
}

/// Takes a site's shortcut: for a correct access, it does all that the checker would. Otherwise it
/// returns false, having changed nothing that matters. The steps are ordered to need few registers.
template <std::size_t Bytes, bool IsWrite>
[[gnu::always_inline]] inline bool take(const Shortcut& shortcut, const Block& block,
                                        const void* address) {
  using Word [[gnu::may_alias]] = std::uint64_t;
  using Bits [[gnu::may_alias]] = std::conditional_t<(Bytes > 8), std::uint16_t, std::uint8_t>;
  const Checks::Times& times = block.checks->times;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - shortcut.start;
  if (shortcut.epoch != block.checks->epoch || offset >= shortcut.bytes ||
      (offset & shortcut.alignment_bits) != 0 ||
      shortcut.caller != (block.frame ? block.frame->site : nullptr))
    return false;
  Bits& written = *reinterpret_cast<Bits*>(shortcut.written + offset / 8);
  const auto bits = static_cast<Bits>(ferry_sim::first_bytes(Bytes) << offset % 8);
  if (!IsWrite && (written & bits) != bits) return false;
  shortcut.visitors[block.rank] = true;

  const std::uint64_t mine =
      times.now << time_shift | std::uint64_t{block.rank} << Stamp::trace_bits | shortcut.trace;
  const Shortcut::Stamps& others = IsWrite ? shortcut.reads : shortcut.writes;
  if (!is_ordered(reinterpret_cast<Word*>(others.first)[offset >> others.shift], mine, shortcut,
                  times))
    return false;
  Word& own =
      reinterpret_cast<Word*>((IsWrite ? shortcut.writes : shortcut.reads).first)[offset / Bytes];
  // Of two readers that nothing orders, the earlier is kept.
  if (!IsWrite && own >> time_shift == times.now) return true;
  if (!is_ordered(own, mine, shortcut, times)) return !IsWrite && own >> time_shift < times.began;
  own = mine;
  if constexpr (IsWrite) {
    written |= bits;
    *shortcut.bytes_stored += Bytes;
  }
  return true;
}

}  // namespace

// For a read, each of these hooks returns the taint of the value that is about to be loaded.
extern "C" {

Taint ferry_observe_bytes(Block& block, const void* address, std::size_t bytes,
                          std::uint64_t traits, const Site* site) {
  if (const auto known = std::bit_cast<AccessTraits>(traits);
      known.is_by_cccl && known.is_strong()) {
    const ferry_sim::NarrowAtomic& narrow = block.checks->narrow_atomics[block.rank];
    if (narrow.bytes != 0) return observe_narrow(block, narrow, known, site);
  }
  return observe(block, address, bytes, traits, nullptr, site);
}

void ferry_observe_narrow(const void* address, unsigned bytes, int only_stores) {
  ferry_block->checks->narrow_atomics[ferry_block->rank] = {address, bytes, only_stores != 0};
}

/// The hook for an access that the compiler has traced to one local variable.
Taint ferry_observe_local(Block& block, const void* address, std::size_t bytes,
                          std::uint64_t traits, const Local* local, const Site* site) {
  return bytes == 0 ? 0
                    : observe_local(block, {std::bit_cast<AccessTraits>(traits), address, bytes},
                                    local, site);
}

#define FERRY_HOOK(name, bytes, is_write)                                                  \
  Taint ferry_observe_##name##bytes(Block& block, const void* address, Shortcut* shortcut, \
                                    std::uint64_t traits, const Site* site) {              \
    return take<bytes, is_write>(*shortcut, block, address)                                \
               ? 0                                                                         \
               : observe(block, address, bytes, traits, shortcut, site);                   \
  }
#define FERRY_HOOKS(bytes) FERRY_HOOK(read, bytes, false) FERRY_HOOK(write, bytes, true)
FERRY_HOOKS(1)
FERRY_HOOKS(2)
FERRY_HOOKS(4)
FERRY_HOOKS(8)
FERRY_HOOKS(16)
}
