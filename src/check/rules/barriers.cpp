// Finds barriers and warp collectives that the threads do not reach together.
#include <algorithm>

#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

using executor::Arrival;
using executor::Meeting;
using ferry_sim::Frame;
using Threads = std::array<bool, executor::max_block_threads>;

constexpr const char* barrier_advice =
    "All threads of a block that go on have to pass the same __syncthreads() equally often, or a "
    "GPU may hang. Move it out of the branch, or give the loop a limit that all threads share.";
constexpr const char* mask_advice =
    "Each lane that a mask names has to make that call with that mask, and no other lane may. "
    "Call it outside the branch, or take the mask from __ballot_sync before the branch.";

bool are_at_one_call(const Frame* a, const Frame* b) {
  while (a && b && a->site == b->site) std::tie(a, b) = std::pair(a->outer, b->outer);
  return !a && !b;
}

/// The user's lines that lead to a call, the innermost first.
std::vector<const ferry_sim::Location*> locations_of(const Frame* frame) {
  std::vector<const ferry_sim::Location*> locations;
  for (; frame; frame = frame->outer) {
    for (const auto* each = frame->site->location; each; each = each->caller)
      locations.push_back(each);
  }
  return locations;
}

/// Returns where the `other` thread diverged from the first: its innermost call that differs.
Site parting_of(Sites& sites, const Frame* first, const Frame* other) {
  const std::vector<const ferry_sim::Location*> others = locations_of(other);
  const auto parting =
      std::ranges::mismatch(others, locations_of(first), [&](const auto* a, const auto* b) {
        return sites.of(a) == sites.of(b) && a->column == b->column;
      }).in1;
  return parting == others.end() ? sites.of(other) : sites.of(*parting);
}

/// Whether control comes to the access only after the call, unless it goes round a loop.
bool comes_after(const ferry_sim::Site& access, const Frame* call) {
  while (call && call->site->function != access.function) call = call->outer;
  return call && access.order > call->site->order;
}

Party party_at(Context& context, const RunningBlock& block, unsigned thread, Site site,
               std::string action) {
  return thread_of(*block.launch, block.rank, thread, context.sites.place(site), std::move(action));
}

void report(Context& context, const RunningBlock& block, Arrival arrival, const char* action,
            auto explain) {
  report(context, Kind::barrier_divergence,
         ThreadAt{block, arrival.thread, context.traces.of(arrival.frame)}, action, explain);
}

class Barriers final : public Rule {
 public:
  explicit Barriers(Context& shared) : Rule(shared) { watch_accesses(); }

  void block_began(const RunningBlock& block) override { begin_stretch(block); }

  Verdict accessed(MemoryAccess& access) override {
    if (!access.block) return Verdict::fine;
    Stretch& stretch = stretches_[*access.block];
    if (stretch.visits.size() <= access.site) stretch.visits.resize(access.site + 1);
    std::unique_ptr<Visit>& visit = stretch.visits[access.site];
    if (!visit) visit = std::make_unique<Visit>();
    if (std::exchange(visit->stretch, stretch.serial) != stretch.serial) {
      visit->first_access = access.in_kernel;
      std::fill_n(visit->threads.begin(), executor::volume(access.operation->block), false);
      stretch.sites.push_back(access.site);
    }
    visit->threads[access.thread] = true;
    if (access.shortcut) access.shortcut->visitors = visit->threads.data();
    return Verdict::fine;
  }

  void met(const RunningBlock& block, const Meeting& meeting) override {
    if (meeting.arrivals.empty()) return;
    if (!meeting.is_complete) return report_incomplete(block, meeting);
    if (!meeting.is_barrier()) return;
    const bool is_whole_block =
        meeting.first_warp == 0 && std::uint64_t{meeting.last_warp} * executor::warp_lanes >=
                                       executor::volume(block.launch->block);
    if (are_at_one_barrier(block, meeting) && is_whole_block) check_absent(block, meeting);
    if (is_whole_block) begin_stretch(block);
  }

  void left_out_of_mask(const RunningBlock& block, Arrival arrival, executor::Lanes mask) override {
    report(context(), block, arrival, "warp sync", [&](Finding& finding) {
      finding.message =
          fmt::format("lane {} makes this call with the mask {:#010x}, which leaves it out",
                      arrival.thread % executor::warp_lanes, mask);
      finding.cause = mask_advice;
    });
  }

 private:
  struct Visit {
    std::uint64_t stretch = 0;
    const ferry_sim::Site* first_access = nullptr;
    Threads threads{};
  };

  /// What a block has done since its last barrier.
  struct Stretch {
    std::uint64_t serial = 0;
    std::vector<Site> sites;
    std::vector<std::unique_ptr<Visit>> visits;  // By site.
  };

  void begin_stretch(const RunningBlock& block) {
    Stretch& stretch = stretches_[block];
    ++stretch.serial;
    stretch.sites.clear();
    block.revoke_shortcuts();
  }

  void report_incomplete(const RunningBlock& block, const Meeting& meeting) const {
    report(context(), block, meeting.arrivals.front(),
           meeting.is_barrier() ? "barrier" : "warp sync", [&](Finding& finding) {
             finding.message =
                 meeting.is_barrier()
                     ? fmt::format("{} wait at this barrier while others wait for something else",
                                   counted(meeting.arrivals.size(), "thread"))
                     : fmt::format(
                           "the mask {:#010x} names {} lanes, and only {} come here with it",
                           meeting.mask, std::popcount(meeting.mask), meeting.arrivals.size());
             finding.cause = meeting.is_barrier() ? barrier_advice : mask_advice;
           });
  }

  bool are_at_one_barrier(const RunningBlock& block, const Meeting& meeting) const {
    const Arrival& first = meeting.arrivals.front();
    const auto is_apart = [&](const Arrival& other) {
      return !are_at_one_call(first.frame, other.frame);
    };
    const auto other = std::ranges::find_if(meeting.arrivals, is_apart);
    if (other == meeting.arrivals.end()) return true;
    report(context(), block, first, "barrier", [&](Finding& finding) {
      finding.message = fmt::format(
          "the threads of a block wait at different barriers: {} of {} are not at this one",
          std::ranges::count_if(meeting.arrivals, is_apart), meeting.arrivals.size());
      const Site site = parting_of(context().sites, first.frame, other->frame);
      finding.other = party_at(context(), block, other->thread, site, "barrier");
      finding.cause = barrier_advice;
    });
    return false;
  }

  /// Reports threads that bypassed the barrier. Returning early is allowed, so a missing thread is
  /// at fault only if it made an access beyond the barrier. An access that the waiting threads have
  /// made too, as in a loop, does not count.
  void check_absent(const RunningBlock& block, const Meeting& meeting) {
    if (meeting.arrivals.size() == executor::volume(block.launch->block)) return;
    const Stretch& stretch = stretches_[block];
    for (const Site site : stretch.sites) {
      const Visit& visit = *stretch.visits[site];
      if (std::ranges::any_of(meeting.arrivals,
                              [&](const Arrival& each) { return visit.threads[each.thread]; }) ||
          !comes_after(*visit.first_access, meeting.arrivals.front().frame))
        continue;
      return report(context(), block, meeting.arrivals.front(), "barrier", [&](Finding& finding) {
        unsigned thread = 0;
        while (!visit.threads[thread]) ++thread;
        finding.message = fmt::format(
            "only {} of the block's {} threads come to this barrier, and others go past it",
            meeting.arrivals.size(), executor::volume(block.launch->block));
        finding.other = party_at(context(), block, thread, site, "access");
        finding.cause = barrier_advice;
      });
    }
  }

  PerBlock<Stretch> stretches_;
};

}  // namespace

std::unique_ptr<Rule> make_barriers_rule(Context& context) {
  return std::make_unique<Barriers>(context);
}

}  // namespace ferry::check
