// Barriers and warp collectives that the threads do not reach together.
#include <algorithm>
#include <bitset>

#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

using executor::Arrival;
using executor::Meeting;
using ferry_sim::Call;
using Threads = std::bitset<executor::max_block_threads>;

constexpr const char* barrier_advice =
    "All threads of a block that go on have to pass the same __syncthreads() equally often, or a "
    "GPU may hang. Move it out of the branch, or give the loop a limit that all threads share.";
constexpr const char* mask_advice =
    "Each lane that a mask names has to make that call with that mask, and no other lane may. "
    "Call it outside the branch, or take the mask from __ballot_sync before the branch.";

const Call* outer_of(const Call& call, const RunningBlock& block) {
  return call.return_address != block.worker.outermost_return && has_outer(call) ? call.outer
                                                                                 : nullptr;
}

/// The calls that part two threads: the innermost that are not the same. Nulls if there are none.
std::pair<const Call*, const Call*> parting_of(const Call* a, const Call* b,
                                               const RunningBlock& block) {
  for (; a && b; a = outer_of(*a, block), b = outer_of(*b, block)) {
    if (a->return_address != b->return_address) return {a, b};
  }
  return {};
}

Party party_at(Context& context, const RunningBlock& block, unsigned thread, Site site,
               std::string action) {
  return thread_of(*block.launch, block.rank, thread, context.sites.place(site), std::move(action));
}

void report(Context& context, const RunningBlock& block, Arrival arrival, const char* action,
            auto explain) {
  const Site site = context.sites.of(arrival.call).site;
  context.findings.note({Kind::barrier_divergence, site}, block.launch->number, [&] {
    Finding finding{Kind::barrier_divergence,
                    party_at(context, block, arrival.thread, site, action)};
    explain(finding);
    return finding;
  });
}

class Barriers final : public Rule {
 public:
  explicit Barriers(Context& shared) : Rule(shared) { watch_accesses(); }

  void block_began(const RunningBlock& block) override { begin_stretch(block); }

  Verdict accessed(MemoryAccess& access) override {
    if (!access.block) return Verdict::fine;
    Stretch& stretch = stretches_[*access.block];
    if (stretch.visits.size() <= access.code.site) stretch.visits.resize(access.code.site + 1);
    Visit& visit = stretch.visits[access.code.site];
    if (visit.stretch != stretch.serial) {
      visit = {stretch.serial, access.code.function};
      stretch.sites.push_back(access.code.site);
    }
    visit.threads[access.thread] = true;
    return Verdict::fine;
  }

  void met(const RunningBlock& block, const Meeting& meeting) override {
    if (meeting.arrivals.empty()) return;
    if (!meeting.is_complete) return report_incomplete(block, meeting);
    if (!meeting.is_barrier) return;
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
    Address function = 0;
    Threads threads{};
  };

  /// What a block has done since its last barrier.
  struct Stretch {
    std::uint64_t serial = 0;
    std::vector<Site> sites;
    std::vector<Visit> visits;  // By site.
  };

  void begin_stretch(const RunningBlock& block) {
    Stretch& stretch = stretches_[block];
    ++stretch.serial;
    stretch.sites.clear();
  }

  void report_incomplete(const RunningBlock& block, const Meeting& meeting) const {
    report(context(), block, meeting.arrivals.front(), meeting.is_barrier ? "barrier" : "warp sync",
           [&](Finding& finding) {
             finding.message =
                 meeting.is_barrier
                     ? fmt::format("{} wait at this barrier while others wait for something else",
                                   counted(meeting.arrivals.size(), "thread"))
                     : fmt::format(
                           "the mask {:#010x} names {} lanes, and only {} come here with it",
                           meeting.mask, std::popcount(meeting.mask), meeting.arrivals.size());
             finding.cause = meeting.is_barrier ? barrier_advice : mask_advice;
           });
  }

  bool are_at_one_barrier(const RunningBlock& block, const Meeting& meeting) const {
    const Arrival& first = meeting.arrivals.front();
    const auto is_apart = [&](const Arrival& other) {
      return parting_of(first.call, other.call, block).first != nullptr;
    };
    const auto other = std::ranges::find_if(meeting.arrivals, is_apart);
    if (other == meeting.arrivals.end()) return true;
    report(context(), block, first, "barrier", [&](Finding& finding) {
      finding.message = fmt::format(
          "the threads of a block wait at different barriers: {} of {} are not at this one",
          std::ranges::count_if(meeting.arrivals, is_apart), meeting.arrivals.size());
      const Site site = context().sites.of(parting_of(first.call, other->call, block).second).site;
      finding.other = party_at(context(), block, other->thread, site, "barrier");
      finding.cause = barrier_advice;
    });
    return false;
  }

  /// A thread may return early. One that has worked at a later line has passed the barrier by,
  /// unless those that wait were there too, as in a loop.
  void check_absent(const RunningBlock& block, const Meeting& meeting) {
    if (meeting.arrivals.size() == executor::volume(block.launch->block)) return;
    Threads present;
    for (const Arrival& arrival : meeting.arrivals) present[arrival.thread] = true;
    const Stretch& stretch = stretches_[block];
    for (const Site site : stretch.sites) {
      const Visit& visit = stretch.visits[site];
      if ((visit.threads & present).any() ||
          !comes_after(block, meeting.arrivals.front().call, site, visit.function))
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

  bool comes_after(const RunningBlock& block, const Call* call, Site site, Address function) const {
    Sites& sites = context().sites;
    for (; call; call = outer_of(*call, block)) {
      const Sites::Code code = sites.at(call->return_address);
      if (code.site != nowhere && code.function == function)
        return sites.place(site).line > sites.place(code.site).line;
    }
    return false;
  }

  PerBlock<Stretch> stretches_;
};

}  // namespace

std::unique_ptr<Rule> make_barriers_rule(Context& context) {
  return std::make_unique<Barriers>(context);
}

}  // namespace ferry::check
