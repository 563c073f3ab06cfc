// This rule finds no fault itself. It records which thread wrote the watched byte, so that an
// element that has turned out to be wrong can be traced to its store.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

class WatchpointRule final : public Rule {
 public:
  explicit WatchpointRule(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    Watchpoint& watchpoint = context().watchpoint;
    if (!access.block || !access.is_write() || !access.allocation->holds(watchpoint.address, 1))
      return Verdict::fine;
    access.shortcut = nullptr;
    if (watchpoint.address - access.address < access.bytes && !access.operation->is_trial)
      watchpoint.writer = party_of(context(), access);
    return Verdict::fine;
  }
};

}  // namespace

std::unique_ptr<Rule> make_watchpoint_rule(Context& context) {
  return std::make_unique<WatchpointRule>(context);
}

}  // namespace ferry::check
