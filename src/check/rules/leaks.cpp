// Finds memory that is never freed.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

class Leaks final : public Rule {
 public:
  using Rule::Rule;

  void forked() override {
    context().allocations.for_each_allocated([&](const AllocationRecord& allocation) {
      has_parents_memory_ |= !allocation.freed && !allocation.is_shared();
    });
  }

  void exited() override {
    if (context().has_stopped_a_kernel || has_parents_memory_) return;
    context().allocations.for_each_allocated([&](const AllocationRecord& allocation) {
      if (allocation.freed || allocation.is_shared()) return;
      context().findings.note(
          {Kind::leak, context().sites.of(allocation.made)}, context().order.host()->number, [&] {
            Storage storage = describe(context(), allocation);
            Finding finding{Kind::leak, {storage.made, "allocation"}};
            finding.message = fmt::format("{} of {} memory from here is never freed",
                                          format_bytes(allocation.bytes), storage.space);
            finding.allocation = std::move(storage);
            return finding;
          });
    });
  }

 private:
  bool has_parents_memory_ = false;
};

}  // namespace

std::unique_ptr<Rule> make_leaks_rule(Context& context) { return std::make_unique<Leaks>(context); }

}  // namespace ferry::check
