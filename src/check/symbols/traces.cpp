#include "check/symbols/traces.hpp"

#include <bit>

namespace ferry::check {
namespace {

/// Without a limit, a recursion would have a trace for each of its paths.
constexpr int most_callers = 8;

/// Hashes a word into a key. Traces are told apart by this 64-bit hash alone.
std::uint64_t mixed(std::uint64_t key, std::uint64_t word) {
  const std::uint64_t product = (key ^ word) * 0x9e3779b97f4a7c15;
  return product ^ product >> 32;
}

void for_each_step(const ferry_sim::Site* site, const ferry_sim::Frame* callers, auto visit) {
  if (site) visit(*site);
  for (int count = 0; callers && count < most_callers; callers = callers->outer) {
    if (!callers->site->location) continue;
    visit(*callers->site);
    ++count;
  }
}

}  // namespace

TraceId Traces::remembered(std::uint64_t key, ferry_sim::AccessTraits traits, auto make) {
  const auto bits = std::bit_cast<std::uint64_t>(traits);
  key = mixed(key, bits) | 1;
  auto& [recent_key, recent] = recent_[key / 2 % recent_.size()];
  if (recent_key == key) return recent;
  // When the ids that fit in a stamp are nearly used up, a new trace loses its line and keeps only
  // its traits, which decide the verdicts.
  constexpr std::size_t most_traces = (std::size_t{1} << ferry_sim::Stamp::trace_bits) - 16384;
  const bool is_full = traces_.size() >= most_traces && !known_.contains(key);
  const auto [entry, is_new] = known_.try_emplace(is_full ? bits << 1 : key, traces_.size());
  if (is_new) {
    traces_.push_back(is_full ? Trace{} : make());
    traces_.back().traits = traits;
  }
  recent_key = key;
  return recent = entry->second;
}

TraceId Traces::of(const ferry_sim::Site* site, const ferry_sim::Frame* callers,
                   ferry_sim::AccessTraits traits) {
  std::uint64_t key = 0;
  for_each_step(site, callers, [&](const ferry_sim::Site& step) {
    key = mixed(key, reinterpret_cast<Address>(&step));
  });
  return remembered(key, traits, [&] {
    Trace trace;
    for_each_step(site, callers, [&](const ferry_sim::Site& step) {
      for (const ferry_sim::Location* at = step.location; at; at = at->caller) {
        const Site line = sites_.of(at);
        if (trace.site == nowhere) {
          trace.site = line;
        } else if (line != nowhere) {
          trace.callers.push_back(line);
        }
      }
    });
    return trace;
  });
}

TraceId Traces::of_host(Site site, ferry_sim::AccessTraits traits) {
  return remembered(mixed(1, site), traits, [&] { return Trace{site}; });
}

void Traces::forget_addresses() {
  known_.clear();
  recent_ = {};
}

}  // namespace ferry::check
