#include "check/rules/races/judge.hpp"

#include <cstring>

namespace ferry::check {
namespace {

using memory_model::Ruling;

Kind kind_for(Ruling ruling) {
  return ruling == Ruling::lockstep          ? Kind::implicit_warp_sync
         : ruling == Ruling::missing_acquire ? Kind::missing_acquire
                                             : Kind::race;
}

}  // namespace

bool Judge::judge(Stamp stamp, Access::Kind kind, const MemoryAccess& access) {
  memory_model::Pair pair{context_.traces[stamp.trace].traits, context_.traces[access.trace].traits,
                          order_.distance(stamp, access), stamp.is_in_flight != 0};
  std::tie(pair.earlier.kind, pair.later.kind) = std::pair(kind, access.kind);
  // Most pairs are two atomics, which are excused without the costlier facts below.
  if (is_excused(rule_on(pair))) return false;
  pair.is_polled = pair.earlier.polls || pair.later.polls || is_polled(access.address);
  if (pair.distance != Distance::operation) {
    Flags& flags = order_.flags();
    pair.is_observed = flags.has_observed(access.thread, stamp, order_.author_of(stamp).block);
    pair.took_a_lock = flags.took_a_lock(access.thread);
    pair.has_seen_flag = flags.has_seen_flag(access.thread, access.address, stamp.time);
    pair.writes_back = kind == Access::Kind::write && access.kind == Access::Kind::write &&
                       latest_loads_[access.thread] == access.address;
  }
  const Ruling ruling = rule_on(pair);
  if (pair.is_observed || ruling == Ruling::reset_of_flag)
    access.operation->was_ordered_by_signals = true;
  if (is_excused(ruling)) return false;
  const FindingTable::Key key = report(pair, ruling, stamp, access);
  constexpr std::size_t most_doubts = 1 << 20;
  pair.is_polled = true;
  if (is_excused(rule_on(pair)) && doubts_.size() < most_doubts)
    doubts_.push_back({access.address, key});
  return true;
}

void Judge::note_strong(const MemoryAccess& access) {
  if (!access.block) return;
  const Access& traits = *access.instruction;
  if (traits.polls && traits.update != ferry_sim::Update::compare_and_swap)
    polled_.insert(access.address);
  latest_loads_[access.thread] =
      access.kind == Access::Kind::read && !traits.polls ? access.address : 0;
}

FindingTable::Key Judge::report(const memory_model::Pair& pair, Ruling ruling, Stamp stamp,
                                const MemoryAccess& access) {
  const Timeline::Author author = order_.author_of(stamp);
  const Site here = site_of(context_, access);
  Site there = context_.traces[stamp.trace].site;
  if (there == nowhere) there = context_.sites.of(author.operation->call);
  const FindingTable::Key key{access.operation->frees && is_host(access.operation->stream)
                                  ? Kind::use_after_free
                                  : kind_for(ruling),
                              std::min(here, there), std::max(here, there)};
  bool is_new = false;
  Finding& finding = context_.findings.note(key, access.operation->number, [&] {
    is_new = true;
    return Finding{.kind = key.kind,
                   .party = party_of(context_, access),
                   .other = party_of_stamp(stamp, pair.earlier.kind),
                   .allocation = describe(context_, access)};
  });
  // Keep examining same-value stores in later launches, where the values may differ.
  if ((is_new || finding.kind == Kind::same_value_stores) && !conflicts_.contains(key)) {
    const Flags::Attempt attempt =
        pair.distance == Distance::operation
            ? Flags::Attempt::none
            : order_.flags().attempt_before(access.thread, stamp, author.block);
    conflicts_.try_emplace(key, finding, access,
                           Conflict::First{pair, ruling, attempt,
                                           static_cast<unsigned>(stamp.thread), *author.operation});
  }
  const bool are_stores =
      pair.earlier.kind == Access::Kind::write && access.kind == Access::Kind::write;
  // If the earlier read found unwritten memory, this race is the cause, so report only the race.
  if (pair.earlier.kind != Access::Kind::write && access.kind == Access::Kind::write &&
      !access.operation->is_trial) {
    context_.findings.withdraw({Kind::uninitialized_read, there}, access.operation->number);
    context_.early_reads.emplace(access.operation->number, there);
  }
  if (are_stores) access.allocation->writer.has_conflict = true;

  const auto conflict = conflicts_.find(key);
  if (conflict == conflicts_.end()) return key;
  if (conflict->second.add(access, pair) || is_new) {
    conflict->second.conclude();
    context_.findings.note_change();
  }
  if (access.block && are_stores) {
    store_.conflict = &conflict->second;
    store_.data = access.allocation->data() + access.offset();
    store_.before.assign(store_.data, store_.data + access.bytes);
    access.block->revoke_shortcuts();
  }
  return key;
}

Party Judge::party_of_stamp(Stamp stamp, Access::Kind kind) const {
  const auto [operation, block] = order_.author_of(stamp);
  const Site site = context_.traces[stamp.trace].site;
  if (site == nowhere) return party_of(context_, *operation);
  if (operation->kernel.empty()) return {context_.sites.place(site), action_of(kind)};
  return thread_of(context_, *operation, block, static_cast<unsigned>(stamp.thread), stamp.trace,
                   stamp.is_in_flight ? "asynchronous copy" : action_of(kind));
}

void Judge::compare_pending_values() {
  Conflict& conflict = *std::exchange(store_.conflict, nullptr);
  if (!conflict.note_values(std::memcmp(store_.before.data(), store_.data, store_.before.size()) ==
                            0))
    return;
  conflict.conclude();
  context_.findings.note_change();
}

void Judge::operation_ended(const Operation& operation) {
  store_ = {};
  std::erase_if(conflicts_, [&](const auto& entry) {
    const bool is_over = &entry.second.operation() == &operation;
    if (is_over) entry.second.conclude();
    return is_over;
  });
  if (operation.kernel.empty() || context_.order.unfinished() > 1) return;
  for (const auto& [address, key] : std::exchange(doubts_, {})) {
    if (is_polled(address)) context_.findings.retract(key);
  }
  if (!polled_.empty()) polled_ = {};
}

void Judge::finish() {
  for (const auto& [key, conflict] : std::exchange(conflicts_, {})) conflict.conclude();
}

}  // namespace ferry::check
