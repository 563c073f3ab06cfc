#pragma once

#include <unordered_set>

#include "check/rules/races/conflict.hpp"

namespace ferry::check {

/// Decides which unordered conflicting accesses are races, and maintains the findings for those.
class Judge {
 public:
  Judge(Context& context, HappensBefore& order) : context_(context), order_(order) {}

  /// Returns whether `access` races with the earlier access of this stamp and kind, and reports the
  /// race if so.
  bool judge(Stamp stamp, Access::Kind kind, const MemoryAccess& access);
  /// Call this after an atomic or a volatile access has been judged.
  void note_strong(const MemoryAccess& access);
  /// Returns whether a kernel polls this address, as it does to wait for a store by the host.
  bool is_polled(Address address) const { return polled_.contains(address); }

  /// Compares a racing store's value with the one that it replaced. A hook runs before its store,
  /// so this has to wait until the next event.
  void compare_values() {
    if (store_.conflict) [[unlikely]]
      compare_pending_values();
  }
  void operation_ended(const Operation& operation);
  void finish();

 private:
  struct PendingStore {
    Conflict* conflict = nullptr;
    const std::byte* data = nullptr;
    std::vector<std::byte> before{};
  };

  /// A reported race on a volatile word. It is retracted if some thread turns out to poll the word.
  struct Doubt {
    Address address;
    FindingTable::Key key;
  };

  FindingTable::Key report(const memory_model::Pair& pair, memory_model::Ruling ruling, Stamp stamp,
                           const MemoryAccess& access);
  Party party_of_stamp(Stamp stamp, Access::Kind kind) const;
  void compare_pending_values();

  Context& context_;
  HappensBefore& order_;
  std::map<FindingTable::Key, Conflict> conflicts_;
  PendingStore store_;
  std::unordered_set<Address> polled_;
  std::vector<Doubt> doubts_;
  /// For each thread, the address of its latest strong access if that was a load which does not
  /// poll, and otherwise 0.
  std::array<Address, executor::max_block_threads> latest_loads_{};
};

}  // namespace ferry::check
