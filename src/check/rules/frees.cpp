// Memory that is freed wrongly, or never.
#include "sim/checker/wording.hpp"
#include "sim/checks/checks.hpp"

namespace ferry::check {
namespace {

Party free_of(Context& context, const Stack& call) {
  return {context.sites.place(context.sites.of(call)), "the free"};
}

std::string_view right_way_to_free(const Area& area) {
  switch (area.space) {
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

}  // namespace

void explain_use_after_free(Context& context, const Area& area, Finding& finding) {
  if (area.freed) finding.other = free_of(context, *area.freed);
  finding.cause =
      "Free it only after its last use. A copy of an object whose destructor frees it does so "
      "early, and so does a reset of the device.";
}

void report_bad_free(Context& context, Address pointer, std::string_view function) {
  Finding finding{Kind::bad_free};
  const Area* const area = context.areas.find(pointer);
  if (area) finding.allocation = describe(context, *area);
  if (!area) {
    finding.message = fmt::format("{} is given a pointer that is not from its allocator", function);
    finding.cause = "It is the host's ordinary memory, or the pointer was never set.";
  } else if (area->freed) {
    finding.message = fmt::format("{} frees {} a second time", function, name_of(*area));
    finding.other = free_of(context, *area->freed);
    finding.cause =
        "Two pointers or objects own it, or a reset of the device has freed it already.";
  } else if (pointer != area->start) {
    finding.message = fmt::format("{} is given a pointer to {}, and not to its start", function,
                                  element_at(*area, pointer, 1));
    finding.cause =
        "The pointer was advanced. Keep the one that the allocation gave, and free that.";
  } else {
    finding.message = fmt::format("{} is the wrong function to free {}", function, name_of(*area));
    finding.cause = right_way_to_free(*area);
  }
  report_call(context, function, std::move(finding));
}

void report_leaks(Context& context) {
  if (context.has_stopped_a_kernel) return;
  context.areas.for_each_allocated([&](const Area& area) {
    if (area.freed || area.is_shared()) return;
    context.ledger.note({Kind::leak, context.sites.of(area.made)}, context.order.host()->number,
                        [&] {
                          Storage storage = describe(context, area);
                          Finding finding{Kind::leak, {storage.made, "allocation"}};
                          finding.message = fmt::format("{} of {} memory from here is never freed",
                                                        format_bytes(area.bytes), storage.space);
                          finding.allocation = std::move(storage);
                          return finding;
                        });
  });
}

}  // namespace ferry::check
