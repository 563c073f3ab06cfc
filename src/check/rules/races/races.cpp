// Two accesses to one byte, of which one writes, and of which neither is sure to come first.
//
// A place remembers one read, one write and one atomic. Of two readers that nothing orders it keeps
// the earlier: a thread runs until it waits, and blocks run in turn, so a later writer is then
// another thread than the one that is kept.
#include "check/rules/races/races.hpp"

#include <cstring>
#include <utility>

#include "check/rules/races/conflict.hpp"

namespace ferry::check {
namespace {

using enum Access::Kind;
using Distance = HappensBefore::Distance;

bool is_strong(const MemoryAccess& access) {
  return access.kind == atomic || (access.instruction && access.instruction->is_volatile);
}

class Races final : public Rule {
 public:
  explicit Races(Context& shared) : Rule(shared), order_(shared.order) { watch_accesses(); }

  void block_began(const RunningBlock& block) override { order_.block_began(block); }
  void block_resumed(const RunningBlock& block) override { order_.block_resumed(block); }
  void block_ended(const RunningBlock&) override { compare_values(); }
  void met(const RunningBlock& block, const executor::Meeting& meeting) override {
    order_.met(block, meeting);
  }
  void fenced(const RunningBlock& block, unsigned thread, ferry_sim::Scope scope) override {
    order_.fenced(block, thread, scope);
  }
  void grid_barrier_passed(const Operation& launch) override { order_.grid_barrier_passed(launch); }

  void operation_ended(const Operation& operation) override {
    store_ = {};
    std::erase_if(conflicts_, [&](const auto& entry) {
      const bool is_over = &entry.second.operation() == &operation;
      if (is_over) entry.second.conclude();
      return is_over;
    });
    order_.operation_ended(operation);
  }

  void finish() override {
    for (const auto& [key, conflict] : std::exchange(conflicts_, {})) conflict.conclude();
  }

  Verdict accessed(MemoryAccess& access) override {
    if (access.allocation && !(access.block && passes_quickly(access))) check_fully(access);
    return Verdict::fine;
  }

 private:
  /// What check_fully does, for the usual case: a plain access of its page's usual size, and no
  /// race.
  bool passes_quickly(const MemoryAccess& access) {
    const std::size_t offset = access.offset() % shadow_page_bytes;
    ShadowPage* const page = access.allocation->shadow[access.offset() / shadow_page_bytes].get();
    if (!page || is_strong(access) || store_.conflict || (offset & (access.bytes - 1)) != 0)
      return false;
    if (!access.allocation->is_shared() && !page->is_alone_with(*access.operation)) return false;
    Layer& layer = page->own();
    Stamp* const mine = layer.of(access.kind).only(offset, access.bytes);
    const Time horizon = order_.horizon(access);
    const auto is_ordered = [&](Stamp stamp) { return order_.holds(stamp, access); };
    const auto passes = [&](Access::Kind kind) {
      return layer.of(kind).pass(offset, access.bytes, horizon, is_ordered);
    };
    if (!mine || !passes(write) || !passes(atomic)) return false;
    const bool follows_reads = passes(read);
    if (access.kind == write && !follows_reads) return false;
    if (follows_reads || mine->is_volatile) *mine = stamp_of(access);
    return true;
  }

  [[gnu::noinline]] void check_fully(const MemoryAccess& access) {
    if (store_.conflict && access.is_write()) compare_values();
    if (!access.block) {
      if (access.operation->stream == host_stream && context().order.has_host_waited_for_all())
        return;
      order_.resume(access.operation);
    }
    const std::size_t end = access.offset() + access.bytes;
    for (std::size_t at = access.offset(); at < end;
         at = (at / shadow_page_bytes + 1) * shadow_page_bytes)
      visit_page(access, at, std::min(end - at, shadow_page_bytes - at % shadow_page_bytes));
    if (is_strong(access) || is_hosts_signal(access)) order_.signal(access);
  }

  struct Piece {
    std::size_t offset;  ///< In the page.
    std::size_t bytes;
  };

  /// A hook comes before its store, so a racing store's value is compared later.
  struct PendingStore {
    Conflict* conflict = nullptr;
    const std::byte* data = nullptr;
    std::size_t bytes = 0;
    std::array<std::byte, 16> before{};
  };

  struct RacingRead {
    Address address;
    std::uint64_t block;
    unsigned thread;
    FindingTable::Key key;
  };

  void visit_page(const MemoryAccess& access, std::size_t at, std::size_t bytes) {
    AllocationRecord& allocation = *access.allocation;
    std::unique_ptr<ShadowPage>& slot = allocation.shadow[at / shadow_page_bytes];
    if (!slot) slot = std::make_unique<ShadowPage>();
    ShadowPage& page = *slot;
    const Piece piece{at % shadow_page_bytes, bytes};
    if (!allocation.is_shared()) page.visit(*access.operation, context().order);
    if (access.block && access.instruction->update == ferry_sim::Update::compare_and_swap)
      forgive_guess(page.own(), access, piece);
    const Time horizon = access.block ? order_.horizon(access) : 0;
    const auto is_ordered = [&](Stamp stamp) {
      return !access.block || stamp.time < horizon || order_.holds(stamp, access);
    };

    if (access.block) check_layer(page.own(), access, piece, is_ordered);
    for (Layer& rival : page.rivals())
      check_layer(rival, access, piece,
                  [&](Stamp stamp) { return order_.holds_across(stamp, access); });
    // Whatever is issued from now on comes after the host.
    if (access.operation->stream == host_stream && context().order.unfinished() == 0) return;

    const std::size_t page_bytes = std::min(shadow_page_bytes, std::bit_ceil(allocation.bytes));
    const bool takes_last_page = piece.offset == 0 && at + bytes == allocation.bytes;
    Stamps& stamps = page.own().of(access.kind);
    if (!access.block && bytes == page_bytes) stamps.clear();
    Stamp mine = stamp_of(access);
    if (is_hosts_signal(access)) mine.is_volatile = true;
    for (Stamp& stamp :
         stamps.exactly(piece.offset, takes_last_page ? page_bytes : bytes, page_bytes)) {
      if (access.kind == write || is_ordered(stamp) || stamp.is_volatile > mine.is_volatile)
        stamp = mine;
    }
  }

  /// A loop around atomicCAS starts from a plain read, which is only a guess that the swap tests.
  void forgive_guess(Layer& layer, const MemoryAccess& swap, Piece piece) {
    for (Stamp& stamp : layer.of(read).overlapping(piece.offset, piece.bytes)) {
      if (stamp.time == order_.now() && stamp.thread == swap.thread) stamp = {};
    }
    const std::optional<RacingRead> last = std::exchange(racing_read_, {});
    if (last && last->address == swap.address && last->block == swap.block->serial &&
        last->thread == swap.thread)
      context().findings.retract(last->key);
  }

  Stamp stamp_of(const MemoryAccess& access) const {
    constexpr Time last_time = (Time{1} << Stamp::time_bits) - 1;
    const Site site = access.site >> Stamp::site_bits == 0 ? access.site : nowhere;
    const bool is_block_scoped =
        access.kind == atomic && access.instruction->scope == ferry_sim::Scope::block;
    return {order_.now() & last_time, access.thread & (executor::max_block_threads - 1),
            static_cast<std::uint16_t>(site), access.instruction && access.instruction->is_volatile,
            is_block_scoped};
  }

  void check_layer(Layer& layer, const MemoryAccess& access, Piece piece, auto is_ordered) {
    for (const Access::Kind kind : {write, atomic, read}) {
      if (kind == read && access.kind == read) return;
      for (const Stamp stamp : layer.of(kind).overlapping(piece.offset, piece.bytes)) {
        if (stamp.time != 0 && !is_ordered(stamp) && judge(stamp, kind, access)) return;
      }
    }
  }

  bool is_hosts_signal(const MemoryAccess& access) {
    return access.is_by_host() && access.is_write() && order_.is_signal(access.address);
  }

  /// Reports two unordered accesses if they race, and returns whether they do. Atomics of
  /// sufficient scope and polled flags do not.
  bool judge(Stamp stamp, Access::Kind kind, const MemoryAccess& access) {
    const bool are_atomics = kind == atomic && access.kind == atomic;
    const bool is_scoped = are_atomics && (stamp.is_block_scoped ||
                                           access.instruction->scope == ferry_sim::Scope::block);
    if (are_atomics && !is_scoped) return false;
    const Distance distance = order_.distance(stamp, access);
    if (are_atomics && distance < Distance::grid) return false;

    // The last block to take a ticket may set the counter back, and the host may raise a flag.
    const bool was_signal = !are_atomics && (kind == atomic || stamp.is_volatile);
    if (was_signal && (order_.has_seen_signal(stamp, access) || is_hosts_signal(access)))
      return false;

    const bool is_volatile = access.instruction && access.instruction->is_volatile;
    if (!are_atomics && is_strong(access) && (stamp.is_volatile || kind == atomic)) {
      const bool is_flag = kind == atomic || access.kind == atomic ||
                           distance == Distance::operation || order_.is_signal(access.address) ||
                           order_.is_signalling(access);
      // In global memory volatile is as good as an atomic load or store, but is no atomic update.
      const bool is_update = kind == write && access.kind == write && order_.has_just_read(access);
      if (is_flag || (distance != Distance::warp && !access.allocation->is_shared() && !is_update))
        return false;
    }
    const bool is_lockstep = distance == Distance::warp && (is_volatile || stamp.is_volatile);
    report(is_lockstep ? Kind::implicit_warp_sync : Kind::race, stamp, kind, access, distance);
    return true;
  }

  void report(Kind found, Stamp stamp, Access::Kind kind, const MemoryAccess& access,
              Distance distance) {
    const Site here = site_of(context(), access);
    Site there = stamp.site;
    if (there == nowhere) there = context().sites.of(order_.author_of(stamp).operation->call);
    const FindingTable::Key key{found, std::min(here, there), std::max(here, there)};
    bool is_new = false;
    Finding& finding = context().findings.note(key, access.operation->number, [&] {
      is_new = true;
      return Finding{.kind = found,
                     .party = party_of(context(), access),
                     .other = party_of_stamp(stamp, kind),
                     .allocation = describe(context(), *access.allocation)};
    });
    if (is_new) {
      const Conflict::Side earlier{kind, static_cast<unsigned>(stamp.thread)};
      conflicts_.try_emplace(key, finding, access, earlier, distance);
    }
    if (access.block && access.kind == read && kind == atomic)
      racing_read_ = {access.address, access.block->serial, access.thread, key};
    // A read that came too early found nothing written, which is no fault of its own.
    if (kind != write && access.kind == write)
      context().findings.withdraw({Kind::uninitialized_read, there}, access.operation->number);
    if (kind == write && access.kind == write) access.allocation->writer.has_conflict = true;

    const auto conflict = conflicts_.find(key);
    if (conflict == conflicts_.end()) return;
    conflict->second.add(access, kind);
    if (is_new) conflict->second.conclude();
    if (access.block && kind == write && access.kind == write) {
      store_ = {&conflict->second, access.allocation->data() + access.offset(),
                std::min(access.bytes, store_.before.size())};
      std::memcpy(store_.before.data(), store_.data, store_.bytes);
    }
  }

  Party party_of_stamp(Stamp stamp, Access::Kind kind) const {
    const auto [operation, block] = order_.author_of(stamp);
    if (stamp.site == nowhere) return party_of(context(), *operation);
    const Place& place = context().sites.place(stamp.site);
    if (operation->kernel.empty()) return {place, action_of(kind)};
    return thread_of(*operation, block, static_cast<unsigned>(stamp.thread), place,
                     action_of(kind));
  }

  void compare_values() {
    if (Conflict* const conflict = std::exchange(store_.conflict, nullptr))
      conflict->note_values(std::memcmp(store_.before.data(), store_.data, store_.bytes) == 0);
  }

  HappensBefore order_;
  std::map<FindingTable::Key, Conflict> conflicts_;
  PendingStore store_;
  std::optional<RacingRead> racing_read_;  // The latest against an atomic.
};

}  // namespace

std::unique_ptr<Rule> make_races_rule(Context& context) { return std::make_unique<Races>(context); }

}  // namespace ferry::check
