// Reads of bytes that nothing has written. This keeps each area's record of those that are.
#include "sim/checker/footprint.hpp"
#include "sim/checks/checks.hpp"
#include "sim/checks/gaps.hpp"

namespace ferry::check {
namespace {

std::string cause_in_global(const Touch& touch, const Footprint* written, const Unit& unit) {
  if (!written) {
    return touch.kind == Access::Kind::atomic || touch.area->bytes == unit.bytes
               ? "Allocation does not clear memory. A counter or a sum needs a cudaMemset first."
               : "Allocation does not clear memory. The upload or the cudaMemset is missing, or "
                 "went to another buffer.";
  }
  const std::size_t elements = touch.area->bytes / unit.bytes;
  if (written->is_prefix() && unit.bytes > 1 && written->count() == elements / unit.bytes) {
    return "As many bytes were written as there are elements. A copy or a cudaMemset was given a "
           "count where bytes are meant: multiply by sizeof.";
  }
  return "A copy or an earlier kernel covers less than this one reads, or the index is wrong.";
}

class Initialization final : public Check {
 public:
  using Check::Check;

  Verdict accessed(Touch& touch) override {
    if (!touch.area || !touch.access) return Verdict::fine;
    Area& area = *touch.area;
    const std::size_t first = touch.offset();
    if (touch.kind != Access::Kind::write && !area.written.all(first, first + touch.bytes) &&
        touch.access->update != ferry_sim::Update::exchange)
      check_read(touch);
    if (touch.is_write()) area.written.set(first, first + touch.bytes);
    return Verdict::fine;
  }

  void transferred(const Ticket&, const Transfer& transfer) override {
    Area* const to = context().areas.holding(transfer.to.address(), transfer.reach(transfer.to));
    if (!to) return;
    const Area* const from = transfer.from ? context().areas.holding(transfer.from->address(),
                                                                     transfer.reach(*transfer.from))
                                           : nullptr;
    // What the host's memory holds is not this check's business.
    const bool carries_gaps = from && !from->is_host_memory() && !to->is_host_memory();
    if (carries_gaps && to->element.bytes == 0) to->element = from->element;
    if (carries_gaps && transfer.width == to->bytes) to->writer = from->writer;
    transfer.for_each_row([&](std::size_t to_offset, std::size_t from_offset) {
      const std::size_t target = transfer.to.address() - to->start + to_offset;
      to->written.set(target, target + transfer.width);
      if (!carries_gaps) return;
      const std::size_t source = transfer.from->address() - from->start + from_offset;
      from->written.for_each_run(
          false, source, source + transfer.width, [&](std::size_t first, std::size_t last) {
            to->written.assign(target + (first - source), target + (last - source), false);
          });
    });
  }

 private:
  [[gnu::noinline]] void check_read(const Touch& touch) const {
    Area& area = *touch.area;
    const std::size_t first = touch.offset();
    const std::size_t last = first + touch.bytes;
    const Bitmap gaps = find_gaps(area, first, last, touch.access->is_aggregate);
    const std::size_t gap = gaps.find(true, 0, gaps.size());
    // A vector may hang over the end of what is in use.
    const bool is_vectors_tail = touch.bytes == 16 && area.element.is_scalar && gap != 0;
    if (gap == gaps.size() || is_vectors_tail) return;
    if (touch.block || !area.is_host_memory()) {
      report(context(), Kind::uninitialized_read, touch, [&](Finding& finding) {
        explain(finding, touch, touch.address + gap, gaps.count() < gaps.size());
      });
    }
    close_gaps(area, first, last);
  }

  static void explain(Finding& finding, const Touch& touch, Address gap, bool is_partial) {
    Area& area = *touch.area;
    const Unit unit = unit_of(area, touch.bytes);
    finding.message =
        fmt::format("{} reads {}, {} nothing has written", subject_of(finding.party),
                    element_at(area, gap, touch.bytes), is_partial ? "part of which" : "which");
    if (area.is_shared()) {
      finding.cause =
          "Shared memory holds garbage when a block begins. Have the threads fill all that will be "
          "read, with zeros where there are no data, and then call __syncthreads().";
      return;
    }
    if (area.pitch != 0 && (gap - area.start) % area.pitch >= area.row_bytes) {
      finding.cause = fmt::format(
          "That is padding: a row has {} bytes, and the next starts {} after it. Step from row to "
          "row by the pitch, and stop at the width.",
          area.row_bytes, area.pitch);
      return;
    }
    const Bitmap whole = whole_elements(find_gaps(area, 0, area.bytes, true), unit.bytes);
    if (whole.count() == 0) {
      finding.cause =
          is_partial
              ? "Only some bytes were set. Sizes are in bytes, and each member needs a value."
              : cause_in_global(touch, nullptr, unit);
      return;
    }
    const Footprint written(whole);
    finding.message +=
        fmt::format(". So far {} of its {} are written, {}", format_count(written.count()),
                    unit.counted(whole.size()), written.range());
    finding.cause = cause_in_global(touch, &written, unit);
    written.add_to(finding, "written");
  }
};

}  // namespace

std::unique_ptr<Check> check_initialization(Context& context) {
  return std::make_unique<Initialization>(context);
}

}  // namespace ferry::check
