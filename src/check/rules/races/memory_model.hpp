// The memory model to which programs are held. It is PTX's, with the exceptions that are named
// here. tests/faults/memory_model.cu has a case for each rule. An access is strong if it is atomic
// or volatile.
//
// Two accesses to one byte conflict unless both read. They race unless one happens before the
// other, or a Ruling below excuses them. These relations, alone or in a chain, make one access
// happen before another:
//
//   program order   Within one thread. An asynchronous copy's store comes at its wait.
//   barrier         Of a block or a grid, or __syncwarp, for the threads that take part.
//   signal          One thread releases and stores to a flag, and another loads that and acquires.
//   stream order    Between launches, copies, stream-ordered allocations and the host's threads.
//                   check/order.hpp implements it.
#pragma once

#include "executor/observer.hpp"

namespace ferry::check::memory_model {

using ferry_sim::AccessTraits;
using ferry_sim::Scope;

/// A shuffle or a vote moves values, and orders no memory.
inline bool orders_memory(const executor::Meeting& meeting) {
  return meeting.kind != executor::Meeting::Kind::exchange;
}

/// Returns whether the access can signal, as a strong store or atomic can. It passes on what its
/// thread has released: through the access's own memory order, through the thread's fence, or
/// through the fence of another thread that it has since met at a barrier.
inline bool signals(const AccessTraits& access) {
  return access.is_strong() && access.kind != AccessTraits::Kind::read;
}

/// Returns whether the access observes a flag, as a strong load or atomic does if its value is
/// used. What it observes is acquired through the access's own memory order or through a later
/// fence, by this thread or by one that it has since met at a barrier. A thread that uses the value
/// without waiting for it is caught when the launch is run again in reverse.
inline bool observes(const AccessTraits& access) {
  return access.is_strong() && access.kind != AccessTraits::Kind::write &&
         access.update != ferry_sim::Update::store && !access.is_dropped;
}

/// Between blocks, both fences and both accesses to the flag need the device's scope.
inline bool reaches_other_blocks(Scope scope) { return scope == Scope::device; }

/// The smallest unit that holds the threads of both accesses. `operation` means that the accesses
/// belong to different operations.
enum class Distance { warp, block, grid, operation };

/// Two conflicting accesses that none of the relations above has ordered.
struct Pair {
  AccessTraits earlier;
  AccessTraits later;
  Distance distance;
  /// The earlier access is an asynchronous copy that has not been waited for.
  bool is_in_flight = false;
  /// The later thread has observed a signal that would order the two, but has not acquired it.
  bool is_observed = false;
  /// The observed signal was the release of a lock.
  bool took_a_lock = false;
  /// The address is that of a flag, which the later thread has observed since the earlier access.
  bool has_seen_flag = false;
  /// A loop's exit depends on some load of this address.
  bool is_polled = false;
  /// The later access stores back a value that its thread has just loaded and changed.
  bool writes_back = false;
};

enum class Ruling {
  // No race.
  atomics,  ///< Both are atomic, with a scope that includes both threads.
  /// Laxer than PTX: a plain load whose value a compare-and-swap will test counts as atomic.
  guess,
  /// Both are strong, and the word is polled. This is stricter than PTX, where volatile excuses any
  /// data.
  polled_word,
  strong_read_after_flag,  ///< Laxer than PTX: after a flag is seen, a strong load needs no fence.
  reset_of_flag,  ///< A thread that has seen a counter's last value may read it or reset it.

  // Warnings.
  lockstep,         ///< The lanes of a warp use volatile accesses and rely on running in step.
  missing_acquire,  ///< The thread waited for a flag, and lacks only its own fence.
  // Stores of the same value, by one warp or to a single flag, are a warning too. Conflict decides
  // that, since it takes the whole pattern of races to see.

  // Errors.
  copy_in_flight,
  narrow_scope,
  lock_without_acquire,
  volatile_data,
  unordered,
};

Ruling rule_on(const Pair& pair);
inline bool is_excused(Ruling ruling) { return ruling < Ruling::lockstep; }

}  // namespace ferry::check::memory_model
