// Two accesses to one byte, of which one writes, and of which neither is sure to come first.
//
// A place remembers one read, one write and one atomic. Of two readers that nothing orders it keeps
// the earlier: a thread runs until it waits, and blocks run in turn, so a later writer is then
// another thread than the one that is kept.
#include <cstring>
#include <utility>

#include "sim/checks/checks.hpp"
#include "sim/checks/races/contest.hpp"

namespace ferry::check {
namespace {

using enum Access::Kind;
using Distance = HappensBefore::Distance;

bool is_strong(const Touch& touch) {
  return touch.kind == atomic || (touch.access && touch.access->is_volatile);
}

class Races final : public Check {
 public:
  explicit Races(Context& shared) : Check(shared), order_(shared.order) {}

  void block_began(const RunningBlock& block) override { order_.block_began(block); }
  void block_resumed(const RunningBlock& block) override { order_.block_resumed(block); }
  void block_ended(const RunningBlock&) override { compare_values(); }
  void met(const RunningBlock& block, const sim::Meeting& meeting) override {
    order_.met(block, meeting);
  }
  void fenced(const RunningBlock& block, unsigned thread, ferry_sim::Scope scope) override {
    order_.fenced(block, thread, scope);
  }
  void grid_barrier_passed(const Operation& launch) override { order_.grid_barrier_passed(launch); }

  void operation_ended(const Operation& operation) override {
    store_ = {};
    std::erase_if(contests_, [&](const auto& entry) {
      const bool is_over = &entry.second.operation() == &operation;
      if (is_over) entry.second.conclude();
      return is_over;
    });
    order_.operation_ended(operation);
  }

  void finish() override {
    for (const auto& [key, contest] : std::exchange(contests_, {})) contest.conclude();
  }

  Verdict accessed(Touch& touch) override {
    if (touch.area && !(touch.block && passes_quickly(touch))) check_fully(touch);
    return Verdict::fine;
  }

 private:
  /// What check_fully does, for the usual case: a plain access of its page's usual size, and no
  /// race.
  bool passes_quickly(const Touch& touch) {
    const std::size_t offset = touch.offset() % shadow_page_bytes;
    ShadowPage* const page = touch.area->shadow[touch.offset() / shadow_page_bytes].get();
    if (!page || is_strong(touch) || store_.contest || (offset & (touch.bytes - 1)) != 0)
      return false;
    if (!touch.area->is_shared() && !page->is_alone_with(*touch.operation)) return false;
    Layer& layer = page->own();
    Stamp* const mine = layer.of(touch.kind).only(offset, touch.bytes);
    const Time horizon = order_.horizon(touch);
    const auto is_ordered = [&](Stamp stamp) { return order_.holds(stamp, touch); };
    const auto passes = [&](Access::Kind kind) {
      return layer.of(kind).pass(offset, touch.bytes, horizon, is_ordered);
    };
    if (!mine || !passes(write) || !passes(atomic)) return false;
    const bool follows_reads = passes(read);
    if (touch.kind == write && !follows_reads) return false;
    if (follows_reads || mine->is_volatile) *mine = stamp_of(touch);
    return true;
  }

  [[gnu::noinline]] void check_fully(const Touch& touch) {
    if (store_.contest && touch.is_write()) compare_values();
    if (!touch.block) {
      if (touch.operation->stream == host_stream && context().order.has_host_waited_for_all())
        return;
      order_.resume(touch.operation);
    }
    const std::size_t end = touch.offset() + touch.bytes;
    for (std::size_t at = touch.offset(); at < end;
         at = (at / shadow_page_bytes + 1) * shadow_page_bytes)
      visit_page(touch, at, std::min(end - at, shadow_page_bytes - at % shadow_page_bytes));
    if (is_strong(touch) || is_hosts_signal(touch)) order_.signal(touch);
  }

  struct Piece {
    std::size_t offset;  ///< In the page.
    std::size_t bytes;
  };

  /// A hook comes before its store, so a racing store's value is compared later.
  struct PendingStore {
    Contest* contest = nullptr;
    const std::byte* data = nullptr;
    std::size_t bytes = 0;
    std::array<std::byte, 16> before{};
  };

  struct RacingRead {
    Address address;
    std::uint64_t block;
    unsigned thread;
    Ledger::Key key;
  };

  void visit_page(const Touch& touch, std::size_t at, std::size_t bytes) {
    Area& area = *touch.area;
    std::unique_ptr<ShadowPage>& slot = area.shadow[at / shadow_page_bytes];
    if (!slot) slot = std::make_unique<ShadowPage>();
    ShadowPage& page = *slot;
    const Piece piece{at % shadow_page_bytes, bytes};
    if (!area.is_shared()) page.visit(*touch.operation, context().order);
    if (touch.block && touch.access->update == ferry_sim::Update::compare_and_swap)
      forgive_guess(page.own(), touch, piece);
    const Time horizon = touch.block ? order_.horizon(touch) : 0;
    const auto is_ordered = [&](Stamp stamp) {
      return !touch.block || stamp.time < horizon || order_.holds(stamp, touch);
    };

    if (touch.block) check_layer(page.own(), touch, piece, is_ordered);
    for (Layer& rival : page.rivals())
      check_layer(rival, touch, piece,
                  [&](Stamp stamp) { return order_.holds_across(stamp, touch); });
    // Whatever is issued from now on comes after the host.
    if (touch.operation->stream == host_stream && context().order.unfinished() == 0) return;

    const std::size_t page_bytes = std::min(shadow_page_bytes, std::bit_ceil(area.bytes));
    const bool takes_last_page = piece.offset == 0 && at + bytes == area.bytes;
    Stamps& stamps = page.own().of(touch.kind);
    if (!touch.block && bytes == page_bytes) stamps.clear();
    Stamp mine = stamp_of(touch);
    if (is_hosts_signal(touch)) mine.is_volatile = true;
    for (Stamp& stamp :
         stamps.exactly(piece.offset, takes_last_page ? page_bytes : bytes, page_bytes)) {
      if (touch.kind == write || is_ordered(stamp) || stamp.is_volatile > mine.is_volatile)
        stamp = mine;
    }
  }

  /// A loop around atomicCAS starts from a plain read, which is only a guess that the swap tests.
  void forgive_guess(Layer& layer, const Touch& swap, Piece piece) {
    for (Stamp& stamp : layer.of(read).overlapping(piece.offset, piece.bytes)) {
      if (stamp.time == order_.now() && stamp.thread == swap.thread) stamp = {};
    }
    const std::optional<RacingRead> last = std::exchange(racing_read_, {});
    if (last && last->address == swap.address && last->block == swap.block->serial &&
        last->thread == swap.thread)
      context().ledger.retract(last->key);
  }

  Stamp stamp_of(const Touch& touch) const {
    constexpr Time last_time = (Time{1} << Stamp::time_bits) - 1;
    const Site site = touch.code.site >> Stamp::site_bits == 0 ? touch.code.site : nowhere;
    const bool is_block_scoped =
        touch.kind == atomic && touch.access->scope == ferry_sim::Scope::block;
    return {order_.now() & last_time, touch.thread & (sim::max_block_threads - 1),
            static_cast<std::uint16_t>(site), touch.access && touch.access->is_volatile,
            is_block_scoped};
  }

  void check_layer(Layer& layer, const Touch& touch, Piece piece, auto is_ordered) {
    for (const Access::Kind kind : {write, atomic, read}) {
      if (kind == read && touch.kind == read) return;
      for (const Stamp stamp : layer.of(kind).overlapping(piece.offset, piece.bytes)) {
        if (stamp.time != 0 && !is_ordered(stamp) && judge(stamp, kind, touch)) return;
      }
    }
  }

  bool is_hosts_signal(const Touch& touch) {
    return touch.is_by_host() && touch.is_write() && order_.is_signal(touch.address);
  }

  /// Of two accesses that nothing orders. False if they may be so.
  bool judge(Stamp stamp, Access::Kind kind, const Touch& touch) {
    const bool are_atomics = kind == atomic && touch.kind == atomic;
    const bool is_scoped =
        are_atomics && (stamp.is_block_scoped || touch.access->scope == ferry_sim::Scope::block);
    if (are_atomics && !is_scoped) return false;
    const Distance distance = order_.distance(stamp, touch);
    if (are_atomics && distance < Distance::grid) return false;

    // The last block to take a ticket may set the counter back, and the host may raise a flag.
    const bool was_signal = !are_atomics && (kind == atomic || stamp.is_volatile);
    if (was_signal && (order_.has_seen_signal(stamp, touch) || is_hosts_signal(touch)))
      return false;

    const bool is_volatile = touch.access && touch.access->is_volatile;
    if (!are_atomics && is_strong(touch) && (stamp.is_volatile || kind == atomic)) {
      const bool is_flag = kind == atomic || touch.kind == atomic ||
                           distance == Distance::operation || order_.is_signal(touch.address) ||
                           order_.is_signalling(touch);
      // In global memory volatile is as good as an atomic load or store, but is no atomic update.
      const bool is_update = kind == write && touch.kind == write && order_.has_just_read(touch);
      if (is_flag || (distance != Distance::warp && !touch.area->is_shared() && !is_update))
        return false;
    }
    const bool is_lockstep = distance == Distance::warp && (is_volatile || stamp.is_volatile);
    report(is_lockstep ? Kind::implicit_warp_sync : Kind::race, stamp, kind, touch, distance);
    return true;
  }

  void report(Kind found, Stamp stamp, Access::Kind kind, const Touch& touch, Distance distance) {
    const Site here = site_of(context(), touch);
    Site there = stamp.site;
    if (there == nowhere) there = context().sites.of(order_.author_of(stamp).operation->call);
    const Ledger::Key key{found, std::min(here, there), std::max(here, there)};
    bool is_new = false;
    Finding& finding = context().ledger.note(key, touch.operation->number, [&] {
      is_new = true;
      return Finding{.kind = found,
                     .party = party_of(context(), touch),
                     .other = party_of_stamp(stamp, kind),
                     .allocation = describe(context(), *touch.area)};
    });
    if (is_new) {
      const Contest::Side earlier{kind, static_cast<unsigned>(stamp.thread)};
      contests_.try_emplace(key, finding, touch, earlier, distance);
    }
    if (touch.block && touch.kind == read && kind == atomic)
      racing_read_ = {touch.address, touch.block->serial, touch.thread, key};
    // A read that came too early found nothing written, which is no fault of its own.
    if (kind != write && touch.kind == write)
      context().ledger.withdraw({Kind::uninitialized_read, there}, touch.operation->number);
    if (kind == write && touch.kind == write) touch.area->writer.is_contested = true;

    const auto contest = contests_.find(key);
    if (contest == contests_.end()) return;
    contest->second.add(touch, kind);
    if (is_new) contest->second.conclude();
    if (touch.block && kind == write && touch.kind == write) {
      store_ = {&contest->second, touch.area->data() + touch.offset(),
                std::min(touch.bytes, store_.before.size())};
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
    if (Contest* const contest = std::exchange(store_.contest, nullptr))
      contest->note_values(std::memcmp(store_.before.data(), store_.data, store_.bytes) == 0);
  }

  HappensBefore order_;
  std::map<Ledger::Key, Contest> contests_;
  PendingStore store_;
  std::optional<RacingRead> racing_read_;  // The latest against an atomic.
};

}  // namespace

std::unique_ptr<Check> check_races(Context& context) { return std::make_unique<Races>(context); }

}  // namespace ferry::check
