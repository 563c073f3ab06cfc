// The instructions of PTX that are easier to say in C++ than in IR. compiler/ptx/ calls these, and
// links them in as LLVM bitcode, so they are inlined, widened and checked as a kernel's own code
// is.
#include <ferry_sim/formats.h>

#include <bit>
#include <cstdint>

#include "executor/abi.hpp"
#include "executor/number_format.hpp"

using ferry_sim::FloatFormat;
using ferry_sim::NumberFormat;
using ferry_sim::Rounding;
using ferry_sim::warp_lanes;
using Word = std::uint64_t;

namespace {

/// A tf32 is a float without this many of its low bits.
constexpr unsigned tf32_shift = 13;

/// The bit offsets of the 16-bit fields in a named barrier's word.
constexpr unsigned arrivals_at = 0, votes_at = 16, last_votes_at = 32, generation_at = 48;
/// From its low bits up, an mbarrier's word holds the pending arrivals, the arrivals that each
/// phase expects, and the phase.
constexpr unsigned expected_at = 32, phase_at = 63;

Word field(Word word, unsigned start) { return word >> start & 0xffff; }

}  // namespace

extern "C" {
#pragma clang attribute push([[gnu::always_inline]], apply_to = function)

[[gnu::flatten]] double ferry_ptx_decode(unsigned bits, unsigned format) {
  switch (static_cast<NumberFormat>(format)) {
    case NumberFormat::f16: return FloatFormat<5, 10>::decode(bits);
    case NumberFormat::bf16: return FloatFormat<8, 7>::decode(bits);
    case NumberFormat::e4m3: return ferry_sim::E4m3::decode(bits);
    case NumberFormat::e5m2: return ferry_sim::E5m2::decode(bits);
    default: return FloatFormat<8, 10>::decode(bits >> tf32_shift);
  }
}

[[gnu::flatten]] unsigned ferry_ptx_encode(double x, unsigned format, Rounding rounding,
                                           int keeps_finite) {
  switch (static_cast<NumberFormat>(format)) {
    case NumberFormat::f16: return FloatFormat<5, 10>::encode(x, rounding, keeps_finite);
    case NumberFormat::bf16: return FloatFormat<8, 7>::encode(x, rounding, keeps_finite);
    case NumberFormat::e4m3: return ferry_sim::E4m3::encode(x, rounding, keeps_finite);
    case NumberFormat::e5m2: return ferry_sim::E5m2::encode(x, rounding, keeps_finite);
    case NumberFormat::tf32:
      return FloatFormat<8, 10>::encode(x, rounding, keeps_finite) << tf32_shift;
    default: return FloatFormat<8, 23>::encode(x, rounding, keeps_finite);
  }
}

/// Rounds to nearest, with ties away from zero.
unsigned ferry_ptx_round_to_tf32(float x, int keeps_finite) {
  constexpr unsigned step = 1U << tf32_shift;
  constexpr unsigned infinity = 0x7f800000;
  const auto bits = std::bit_cast<unsigned>(x);
  const unsigned rounded = ((bits & infinity) == infinity ? bits : bits + step / 2) & -step;
  return keeps_finite && (rounded & infinity) == infinity ? rounded - step : rounded;
}

[[gnu::flatten]] double ferry_ptx_multiply_add(double a, double b, double c) {
  return ferry_sim::sticky_multiply_add(a, b, c);
}

[[gnu::flatten]] double ferry_ptx_sticky_double(Word x, int is_signed) {
  return is_signed ? ferry_sim::sticky_double(static_cast<std::int64_t>(x))
                   : ferry_sim::sticky_double(x);
}

/// Returns the position of the `offset`th set bit, counting up from `base`, or down if `offset` is
/// negative. Returns ~0 if there is none.
unsigned ferry_ptx_find_nth_set(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0U;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned at = base; at < 32; at += static_cast<unsigned>(step)) {
    if (mask >> at & 1) offset -= step;
    if (offset == 0) return at;
  }
  return ~0U;
}

unsigned ferry_ptx_add_narrow(void* address, unsigned value, unsigned format, int is_pair) {
  const auto add = [&](unsigned old, unsigned start) {
    const double sum =
        ferry_ptx_decode(old >> start, format) + ferry_ptx_decode(value >> start, format);
    return ferry_ptx_encode(sum, format, Rounding::nearest, 0) << start;
  };
  const auto update = [&]<class Bits>(Bits* word) -> unsigned {
    Bits old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(
        word, &old, static_cast<Bits>(add(old, 0) | (is_pair ? add(old, 16) : 0)), false,
        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return old;
  };
  return is_pair ? update(static_cast<std::uint32_t*>(address))
                 : update(static_cast<std::uint16_t*>(address));
}

void ferry_ptx_clear_barriers(Word* barriers, unsigned count) {
  if (ferry_thread_rank() == 0) {
    for (unsigned i = 0; i < count; ++i) barriers[i] = 0;
  }
  ferry_barrier(0);
}

/// Arrives at a named barrier and, if it `waits`, returns the number of votes. As on a GPU, each
/// warp counts as 32 threads, however few it has.
// NOLINTNEXTLINE(readability-non-const-parameter): atomics write it.
unsigned ferry_ptx_named_barrier(Word* barrier, unsigned threads, int waits, unsigned vote) {
  const unsigned present = ferry_ballot(~0U, 1);
  const bool is_first =
      static_cast<int>(ferry_thread_rank() % warp_lanes) == std::countr_zero(present);
  const Word share = 1 + (is_first ? static_cast<Word>(std::popcount(~present)) : 0);
  const Word arrival = share << arrivals_at | Word{vote} << votes_at;
  const Word before = __atomic_add_fetch(barrier, arrival, __ATOMIC_ACQ_REL);
  if (field(before, arrivals_at) == threads) {
    const Word next = (field(before, generation_at) + 1) << generation_at | field(before, votes_at)
                                                                                << last_votes_at;
    __atomic_fetch_add(barrier, next - before, __ATOMIC_ACQ_REL);
  }
  Word now = before;
  while (waits && field(now, generation_at) == field(before, generation_at)) {
    ferry_spin();
    now = __atomic_load_n(barrier, __ATOMIC_ACQUIRE);
  }
  return static_cast<unsigned>(field(now, last_votes_at));
}

void ferry_ptx_mbarrier_init(Word* barrier, unsigned count) {
  *barrier = Word{count} << expected_at | count;
}

/// Returns the barrier's word from before this arrival.
// NOLINTNEXTLINE(readability-non-const-parameter): atomics write it.
Word ferry_ptx_mbarrier_arrive(Word* barrier, unsigned count, int drops) {
  const Word change = (drops ? Word{count} << expected_at : 0) | count;
  const Word before = __atomic_fetch_sub(barrier, change, __ATOMIC_ACQ_REL);
  if (count != 0 && static_cast<unsigned>(before) == count) {
    const Word expected = (before - change) << 1 >> (expected_at + 1);
    __atomic_fetch_add(barrier, Word{1} << phase_at | expected, __ATOMIC_ACQ_REL);
  }
  return before;
}

/// Whether the phase of that parity is over.
int ferry_ptx_mbarrier_test(const Word* barrier, unsigned parity) {
  return __atomic_load_n(barrier, __ATOMIC_ACQUIRE) >> phase_at != parity % 2;
}

#pragma clang attribute pop
}
