// Explains why a free was refused: a second free, a wrong pointer, or the wrong function.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

std::string_view right_way_to_free(const AllocationRecord& allocation) {
  switch (allocation.space) {
    case Space::pinned:
      return "It is pinned host memory, which cudaFreeHost or cnrtFreeHost frees.";
    case Space::registered: return "It is the host's own, and cudaHostUnregister gives it back.";
    case Space::kernel_heap: return "A kernel allocated it, and only a kernel can free it.";
    case Space::device:
    case Space::managed:
      return "It is the device's memory, which the host frees with cudaFree or cnrtFree.";
    default: return "It is a variable, which nothing frees.";
  }
}

class Frees final : public Rule {
 public:
  using Rule::Rule;

  void free_refused(Address pointer, std::string_view function) override {
    Finding finding{Kind::bad_free};
    const AllocationRecord* const allocation = context().allocations.find(pointer);
    if (allocation) finding.allocation = describe(context(), *allocation);
    if (!allocation) {
      finding.message =
          fmt::format("{} is given a pointer that is not from its allocator", function);
      finding.cause = "It is the host's ordinary memory, or the pointer was never set.";
    } else if (allocation->freed) {
      finding.message = fmt::format("{} frees {} a second time", function, name_of(*allocation));
      finding.other = free_of(context(), *allocation->freed);
      finding.cause =
          "Two pointers or objects own it, or a reset of the device has freed it already.";
    } else if (pointer != allocation->start) {
      finding.message =
          fmt::format("{} is given a pointer to {}, and not to its start", function,
                      operand_of({}, {}, *allocation, pointer).element_at(pointer, 1));
      finding.cause =
          "The pointer was advanced. Keep the one that the allocation gave, and free that.";
    } else {
      finding.message =
          fmt::format("{} is the wrong function to free {}", function, name_of(*allocation));
      finding.cause = right_way_to_free(*allocation);
    }
    report_call(context(), function, std::move(finding));
  }
};

}  // namespace

std::unique_ptr<Rule> make_frees_rule(Context& context) { return std::make_unique<Frees>(context); }

}  // namespace ferry::check
