#include "check/rules/races/memory_model.hpp"

namespace ferry::check::memory_model {
namespace {

using enum Ruling;

bool has_scope(const Pair& pair) {
  return pair.distance < Distance::grid ||
         (reaches_other_blocks(pair.earlier.scope) && reaches_other_blocks(pair.later.scope));
}

/// Returns the ruling that allows the two accesses although nothing orders them, if there is one.
std::optional<Ruling> excuse_for(const Pair& pair) {
  const AccessTraits& earlier = pair.earlier;
  const AccessTraits& later = pair.later;
  const bool are_atomic = earlier.is_atomic() && later.is_atomic();
  if (are_atomic && has_scope(pair)) return atomics;
  if ((earlier.is_guess && later.is_atomic()) || (later.is_guess && earlier.is_atomic()))
    return guess;

  // Across operations, assume polling: the checker cannot tell which of the host's loads poll, or
  // which of another launch's will.
  const bool are_strong = earlier.is_strong() && later.is_strong() && has_scope(pair);
  if (are_strong && (pair.distance == Distance::operation || (pair.is_polled && !pair.writes_back)))
    return polled_word;
  if (earlier.is_strong() && !are_atomic && pair.has_seen_flag) return reset_of_flag;
  return {};
}

}  // namespace

Ruling rule_on(const Pair& pair) {
  const AccessTraits& earlier = pair.earlier;
  const AccessTraits& later = pair.later;
  if (pair.is_in_flight) return copy_in_flight;
  if (const std::optional<Ruling> excuse = excuse_for(pair)) return *excuse;
  if (pair.is_observed) {
    if (pair.took_a_lock) return lock_without_acquire;
    return later.is_strong() && later.kind != AccessTraits::Kind::write ? strong_read_after_flag
                                                                        : missing_acquire;
  }
  if (pair.distance == Distance::warp && (earlier.is_volatile || later.is_volatile))
    return lockstep;
  if (earlier.is_strong() && later.is_strong())
    return has_scope(pair) ? volatile_data : narrow_scope;
  return unordered;
}

}  // namespace ferry::check::memory_model
