#pragma once

#include <vector>

#include "check/symbols/sites.hpp"
#include "executor/observed.hpp"

namespace ferry::check {

/// Identifies a Trace, in few enough bits to fit in a stamp.
using TraceId = std::uint32_t;
/// The trace of a copy, which has no line other than that of its call.
constexpr TraceId no_trace = 0;

/// A place in the code, with the calls by which a thread reached it.
struct Trace {
  Site site = nowhere;
  ferry_sim::AccessTraits traits{};  ///< Meaningful only for an access.
  std::vector<Site> callers{};       ///< The innermost first, up to the kernel's line.
};

class Traces {
 public:
  explicit Traces(Sites& sites) : sites_(sites) {}

  /// Returns the trace of a kernel's site. For code in a system header, the trace's line is that of
  /// the innermost call in the user's code.
  TraceId of(const ferry_sim::Site* site, const ferry_sim::Frame* callers,
             ferry_sim::AccessTraits traits = {});
  /// Returns the trace of the call in which a thread is waiting.
  TraceId of(const ferry_sim::Frame* frame) { return of(frame->site, frame->outer); }
  TraceId of_host(Site site, ferry_sim::AccessTraits traits);

  const Trace& operator[](TraceId id) const { return traces_[id]; }
  /// Call this when a module is unloaded, since another may be loaded at the same addresses.
  void forget_addresses();

 private:
  TraceId remembered(std::uint64_t key, ferry_sim::AccessTraits traits, auto make);

  Sites& sites_;
  std::array<std::pair<std::uint64_t, TraceId>, 4096> recent_{};
  std::unordered_map<std::uint64_t, TraceId> known_;
  std::vector<Trace> traces_{Trace{}};
};

}  // namespace ferry::check
