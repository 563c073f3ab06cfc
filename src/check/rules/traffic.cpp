// Estimates what each line's accesses would cost on a GPU. A warp's lanes run one after another
// here, so the n-th execution of an access by each lane is taken to form one request.
#include <algorithm>
#include <map>
#include <utility>

#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "core/arithmetic.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

using executor::warp_lanes;

constexpr std::size_t sector_bytes = 32;
constexpr std::size_t banks = 32;
constexpr std::size_t bank_bytes = 4;
constexpr std::size_t widest_access = 16;

/// The address that each lane accesses, or 0 for a lane that takes no part.
using Request = std::array<Address, warp_lanes>;

struct Cost {
  std::uint64_t used = 0;
  std::uint64_t ideal = 0;
};

/// The different values of address / unit, in order.
std::vector<Address> distinct(std::span<const Address> addresses, std::size_t unit) {
  std::vector<Address> units;
  for (const Address address : addresses) {
    if (address != 0) units.push_back(address / unit);
  }
  std::ranges::sort(units);
  units.erase(std::ranges::unique(units).begin(), units.end());
  return units;
}

Cost sectors_of(const Request& request, std::size_t bytes) {
  return {distinct(request, sector_bytes).size(),
          divide_up(distinct(request, bytes).size() * bytes, sector_bytes)};
}

/// Counts the passes that a request to shared memory takes. Wide accesses are served a half or a
/// quarter of the warp at a time, and lanes that use the same word share a pass.
Cost bank_passes_of(const Request& request, std::size_t bytes) {
  const std::size_t unit = std::max(bytes, bank_bytes);
  const std::size_t lanes = banks * bank_bytes / unit;
  Cost cost;
  for (std::size_t first = 0; first < warp_lanes; first += lanes) {
    std::array<std::uint64_t, banks> queued{};
    for (const Address word : distinct(std::span(request).subspan(first, lanes), unit))
      ++queued[word % lanes];
    const std::uint64_t passes = std::ranges::max(queued);
    cost.used += passes;
    cost.ideal += passes != 0 ? 1 : 0;
  }
  return cost;
}

class MemoryTraffic final : public Rule {
 public:
  explicit MemoryTraffic(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    access.shortcut = nullptr;
    if (!access.block || access.operation->is_trial || access.kind == Access::Kind::atomic)
      return Verdict::fine;
    // Constants come through a cache of their own, which does not move sectors.
    if (access.allocation->is_in_constant_memory || access.allocation->space == Space::literal)
      return Verdict::fine;
    Warp& warp = warps_[*access.block];
    if (warp.index != access.thread / warp_lanes) count_requests(*access.block);
    warp.index = access.thread / warp_lanes;
    // A struct moves in pieces as large as its alignment allows.
    std::size_t piece = std::min(widest_access, alignment_of(access.bytes | access.address));
    if (access.bytes == access.allocation->element.bytes)
      piece = std::min(piece, access.allocation->element.alignment);
    constexpr std::size_t most_pieces = 64;
    for (std::size_t at = 0; at < std::min(access.bytes, most_pieces * piece); at += piece) {
      const Line line{access.site, access.allocation->is_shared(), access.is_write()};
      warp.instructions[{line, reinterpret_cast<Address>(access.in_kernel), at, piece}].add(
          access.thread % warp_lanes, access.address + at);
    }
    return Verdict::fine;
  }

  void met(const RunningBlock& block, const executor::Meeting&) override { count_requests(block); }
  void block_ended(const RunningBlock& block) override { count_requests(block); }

  void finish() override {
    for (auto& [key, traffic] : std::exchange(totals_, {})) {
      advise(traffic, key.first.site);
      context().findings.add_traffic(std::move(traffic));
    }
  }

 private:
  struct Line {
    Site site;
    bool is_shared;
    bool is_write;

    auto operator<=>(const Line&) const = default;
  };

  struct Instruction {
    void add(unsigned lane, Address address) {
      constexpr std::size_t most_requests = 1 << 16;
      if (made[lane] == most_requests) return;
      if (made[lane] == requests.size()) requests.emplace_back();
      requests[made[lane]++][lane] = address;
    }

    std::array<std::size_t, warp_lanes> made{};
    std::vector<Request> requests;
  };

  struct Warp {
    unsigned index = 0;
    /// Keyed by line, instruction, offset in the struct, and size.
    std::map<std::tuple<Line, Address, std::size_t, std::size_t>, Instruction> instructions;
  };

  void count_requests(const RunningBlock& block) {
    for (const auto& [key, instruction] : std::exchange(warps_[block].instructions, {})) {
      const auto& [line, code, offset, bytes] = key;
      Traffic& total =
          totals_
              .try_emplace(
                  {line, block.launch->kernel},
                  Traffic{context().sites.place(line.site), block.launch->kernel,
                          line.is_shared ? "shared" : "global", line.is_write ? "write" : "read"})
              .first->second;
      for (const Request& request : instruction.requests) {
        const Cost cost =
            line.is_shared ? bank_passes_of(request, bytes) : sectors_of(request, bytes);
        ++total.requests;
        total.used += cost.used;
        total.ideal += cost.ideal;
      }
    }
  }

  void advise(const Traffic& traffic, Site site) const {
    // Ignore small excesses. A contiguous run that merely starts within a sector costs a quarter
    // more.
    if (2 * traffic.used < 3 * traffic.ideal) return;
    const bool is_shared = traffic.space == "shared";
    const Kind kind = is_shared ? Kind::bank_conflict : Kind::uncoalesced;
    context().findings.note({kind, site, traffic.action == "write" ? site : nowhere}, 0, [&] {
      Finding finding{kind, {traffic.place, traffic.action, traffic.kernel}};
      finding.message =
          fmt::format("the {}s of kernel {} take {} {} where {} would do, {:.1f} times as many",
                      traffic.action, traffic.kernel, format_count(traffic.used),
                      is_shared ? "passes through shared memory" : "sectors of 32 bytes",
                      format_count(traffic.ideal),
                      static_cast<double>(traffic.used) / static_cast<double>(traffic.ideal));
      finding.cause =
          is_shared ? "Lanes of a warp use different words of one bank, as down a column of a "
                      "tile. Pad each row by one element, or have neighbouring threads use "
                      "neighbouring words."
                    : "Neighbouring threads use addresses that are far apart. Let threadIdx.x run "
                      "along a row, and turn the data in shared memory if need be.";
      finding.figures = {
          {"requests", traffic.requests}, {"used", traffic.used}, {"ideal", traffic.ideal}};
      return finding;
    });
  }

  PerBlock<Warp> warps_;
  std::map<std::pair<Line, std::string>, Traffic> totals_;
};

}  // namespace

std::unique_ptr<Rule> make_traffic_rule(Context& context) {
  return std::make_unique<MemoryTraffic>(context);
}

}  // namespace ferry::check
