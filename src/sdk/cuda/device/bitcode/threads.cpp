// The loop over a block's threads, and the intrinsics in which a thread waits for others. This is
// linked into each module as LLVM bitcode, last of all, so that kernels have it inlined.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sdk/cuda/device/thread_state.hpp"

using ferry_sim::Block;
using ferry_sim::Frame;
using ferry_sim::Index;
using ferry_sim::Reduction;
using ferry_sim::Suspension;
using ferry_sim::WarpRows;
using SharedOffset = decltype(&ferry_shared_offset);

namespace {

[[gnu::always_inline]] inline void begin_block(Block& block) {
  ferry_block = &block;
  block.thread_index = &threadIdx;
  blockIdx = block.index;
  blockDim = block.size;
  gridDim = block.grid;
}

[[gnu::always_inline]] inline ferry_sim::Exchange exchange(unsigned lanes, std::uint64_t value) {
  Block& block = *ferry_block;
  block.take(block.threads->exchange(lanes, value));
  return block.threads->exchanged();
}

/// Spends some of the block's patience, and returns whether it is time to let other threads run. An
/// operation that changes nothing may be part of a spin loop, so it spends more.
[[gnu::always_inline]] inline bool runs_out_of_patience(int has_made_progress) {
  return (ferry_block->patience -= has_made_progress ? 1 : 64) < 0;
}

[[gnu::noinline]] unsigned lanes_with(ferry_sim::Exchange exchange, std::uint64_t value) {
  unsigned same = 0;
  for (unsigned lane = 0; lane < ferry_sim::warp_lanes; ++lane)
    same |= unsigned{exchange.values[lane] == value} << lane;
  return same & exchange.lanes;
}

unsigned combine(Reduction reduction, unsigned a, unsigned b) {
  const bool is_less = static_cast<int>(a) < static_cast<int>(b);
  switch (reduction) {
    case Reduction::add: return a + b;
    case Reduction::min: return is_less ? a : b;
    case Reduction::max: return is_less ? b : a;
    case Reduction::unsigned_min: return std::min(a, b);
    case Reduction::unsigned_max: return std::max(a, b);
    case Reduction::bit_and: return a & b;
    case Reduction::bit_or: return a | b;
    default: return a ^ b;
  }
}

bool is_subnormal(float x) { return std::abs(x) < std::numeric_limits<float>::min() && x != 0; }
float flushed(float x) { return is_subnormal(x) ? std::copysign(0.0F, x) : x; }

}  // namespace

extern "C" {

// The compiler's pass take_turns replaces calls of these two. All code after a call of the first is
// run once for each warp.
const WarpRows* ferry_for_each_warp(const WarpRows** current, const WarpRows* first,
                                    std::size_t count);
void ferry_suspend(Suspension reason);

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)

// Each kernel's entry is `begin(); do kernel(arguments); while (next());`. The caller owns
// `thread`, so that it can stay in registers.

void ferry_begin_threads(Block& block, Index& thread) {
  begin_block(block);
  threadIdx = thread = block.first;
}

int ferry_next_thread(Block& block, Index& thread) {
  if (++thread.x >= block.row_end) [[unlikely]] {
    if (block.row_end == 0) {
      block.take(block.threads->end_thread());
      return 0;
    }
    thread.x = 0;
    if (++thread.y == block.size.y) {
      thread.y = 0;
      if (++thread.z == block.size.z) return 0;
    }
    threadIdx = thread;
  }
  threadIdx.x = thread.x;
  return 1;
}

/// In a checked kernel the executor picks each thread. The loop goes on without returning to it,
/// since the processor mispredicts each return that follows a switch of fibers.
int ferry_next_checked_thread(Block& block, Index&) {
  block.take(block.threads->end_thread());
  return block.rank < ferry_sim::max_block_threads ? 1 : 0;
}

/// Returns the address of a __shared__ variable, which it caches in the thread-local `slot`.
void* ferry_place_shared(void** slot, const ferry_sim::Variable* variable) {
  if (!*slot) *slot = ferry_block->threads->place_shared(*variable);
  return *slot;
}

// A widened kernel's entry is `kernel(arguments, begin())`, and it waits by the functions here.

const WarpRows* ferry_begin_warps(Block& block) {
  begin_block(block);
  return ferry_for_each_warp(&block.warp, block.warp, block.warp_count);
}

void ferry_warp_barrier(unsigned) { ferry_suspend(Suspension::barrier); }

unsigned ferry_warp_count_votes(unsigned votes) {
  ferry_block->warp_votes += votes;
  ferry_suspend(Suspension::barrier);
  votes = ferry_block->warp_votes;
  ferry_suspend(Suspension::barrier);
  ferry_block->warp_votes = 0;
  ferry_suspend(Suspension::barrier);
  return votes;
}

void ferry_warp_grid_barrier() {
  const unsigned ordinal = ferry_block->grid_barriers;
  ferry_suspend(Suspension::barrier);
  ferry_block->wait_for_grid(ordinal);
}

void ferry_warp_spend_patience(int has_made_progress) {
  if (!runs_out_of_patience(has_made_progress)) [[likely]]
    return;
  ferry_block->renew_patience();
  ferry_block->stall();
  ferry_suspend(Suspension::pause);
}

void ferry_warp_give_way() { ferry_suspend(Suspension::pause); }
void ferry_warp_spin() { ferry_warp_spend_patience(0); }

// What the compiler puts around accesses and calls.

void ferry_set_thread_index(unsigned x, unsigned y, unsigned z) { threadIdx = {x, y, z}; }
const Frame* ferry_frame() { return ferry_block->frame; }
void ferry_set_frame(const Frame* frame) { ferry_block->frame = frame; }
Block* ferry_current_block() { return ferry_block; }
void ferry_observe_round(Block& block) {
  if (++block.rounds % (1 << 14) == 0) [[unlikely]]
    block.threads->observe_running();
}
void ferry_step(const volatile void* read) { ferry_block->threads->step(read); }

void ferry_spend_patience(int has_made_progress) {
  if (runs_out_of_patience(has_made_progress)) [[unlikely]]
    ferry_block->threads->poll();
}

/// Returns the result of an atomic float addition. In global memory, a GPU flushes subnormals to
/// zero.
float ferry_atomic_sum(const float* address, float before, float value,
                       SharedOffset shared_offset) {
  float after = before + value;
  if ((is_subnormal(before) || is_subnormal(value) || is_subnormal(after)) &&
      shared_offset(address) == ferry_sim::not_shared) [[unlikely]]
    after = flushed(flushed(before) + flushed(value));
  return std::isnan(after) ? std::bit_cast<float>(0x7fffffff) : after;
}

float ferry_add_atomically(float* address, float value, SharedOffset shared_offset) {
  float before = 0;
  float after = 0;
  __atomic_load(address, &before, __ATOMIC_RELAXED);
  do after = ferry_atomic_sum(address, before, value, shared_offset);
  while (!__atomic_compare_exchange(address, &before, &after, true, __ATOMIC_SEQ_CST,
                                    __ATOMIC_RELAXED));
  return before;
}

// What the headers call.

unsigned ferry_thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

void ferry_spin() { ferry_spend_patience(0); }

void ferry_barrier(unsigned warps) {
  Block& block = *ferry_block;
  block.take(block.threads->barrier(0, warps));
}

unsigned ferry_count_votes(unsigned votes, unsigned warps) {
  Block& block = *ferry_block;
  block.take(block.threads->barrier(votes, warps));
  return block.threads->votes_at_barrier();
}

void ferry_grid_barrier() {
  const unsigned ordinal = ferry_block->grid_barriers;
  ferry_barrier(0);
  ferry_block->wait_for_grid(ordinal);
}

unsigned ferry_converge() {
  Block& block = *ferry_block;
  block.take(block.threads->converge());
  return block.threads->exchanged().lanes;
}

void ferry_sync_lanes(unsigned lanes) {
  Block& block = *ferry_block;
  block.take(block.threads->sync_lanes(lanes));
}

unsigned long long ferry_shuffle(unsigned lanes, unsigned long long value, unsigned source) {
  const ferry_sim::Exchange offers = exchange(lanes, value);
  return offers.lanes >> source & 1 ? offers.values[source] : 0;
}

unsigned ferry_ballot(unsigned lanes, int vote) {
  return lanes_with(exchange(lanes, vote != 0), 1);
}

unsigned ferry_match(unsigned lanes, unsigned long long value) {
  return lanes_with(exchange(lanes, value), value);
}

unsigned ferry_reduce(unsigned lanes, unsigned value, Reduction reduction) {
  const ferry_sim::Exchange offers = exchange(lanes, value);
  auto result = static_cast<unsigned>(offers.values[std::countr_zero(offers.lanes)]);
  for (unsigned rest = offers.lanes; (rest &= rest - 1) != 0;)
    result =
        combine(reduction, result, static_cast<unsigned>(offers.values[std::countr_zero(rest)]));
  return result;
}

#pragma clang attribute pop
}
