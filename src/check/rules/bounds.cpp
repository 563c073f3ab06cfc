// Accesses that miss their memory: beside it, askew in it, or after it has been freed.
#include "core/arithmetic.hpp"
#include "sim/checker/wording.hpp"
#include "sim/checks/checks.hpp"
#include "sim/limits.hpp"

namespace ferry::check {
namespace {

/// A GPU's pages are this large, so it would fault on anything farther off.
constexpr std::size_t forgiven_distance = 2 * mib;

std::string cause_of_overrun(const Touch& touch, const Unit& unit) {
  const Area& area = *touch.area;
  if (touch.address < area.start)
    return "The index is negative. Threads at an edge have no neighbour there, and need a test for "
           "that.";
  if (area.space == Space::dynamic_shared) {
    return "The third value between <<< and >>> sizes an extern __shared__ array, in bytes and "
           "not in elements. It is 0 if it is left out.";
  }
  if (area.is_shared())
    return "The array is smaller than the block needs, or the index is of the grid and not of the "
           "block.";
  if (touch.block) {
    const std::size_t elements = area.bytes / unit.bytes;
    const std::size_t block = sim::volume(touch.operation->block);
    const std::size_t threads = block * sim::volume(touch.operation->grid);
    if (unit.bytes > 1 && area.bytes <= threads && threads < area.bytes + block) {
      return "It has about as many bytes as the grid has threads. Its size may have been given in "
             "elements, where bytes are meant: multiply by sizeof.";
    }
    if (threads > elements) {
      return fmt::format(
          "The grid has {} threads for {}. The spare ones need a guard, such as `if (i < n)`, "
          "with < and not <=.",
          format_count(threads), unit.counted(elements));
    }
  }
  return "The index, a stride or a loop's limit is too large, or the allocation is too small.";
}

/// Clang does not say what a struct's copy needs, but the kernel's parameter may.
std::size_t alignment_for(const Touch& touch) {
  const Area::Element& element = touch.area->element;
  const bool is_whole_struct =
      touch.access->is_aggregate && touch.bytes == element.bytes && !element.is_scalar;
  return is_whole_struct ? element.alignment : touch.access->alignment;
}

class Bounds final : public Check {
 public:
  using Check::Check;

  Verdict accessed(Touch& touch) override {
    if (!touch.area) return Verdict::fine;
    if (touch.area->freed) return report_freed(touch);
    if (touch.block && (touch.address & (alignment_for(touch) - 1)) != 0)
      return report_askew(touch);
    return touch.area->holds(touch.address, touch.bytes) ? Verdict::fine : report_overrun(touch);
  }

 private:
  /// A stray store must not reach the program's own memory, or fill ours.
  Verdict verdict_on_stray(const Touch& touch) const {
    const Area& area = *touch.area;
    if (!context().areas.is_in_arena(touch.address))
      return touch.is_write() ? Verdict::forbidden : Verdict::reported;
    const Address from_margin = touch.address + forgiven_distance - area.start;
    const bool is_near = touch.bytes < forgiven_distance &&
                         from_margin < area.bytes + 2 * forgiven_distance &&
                         context().areas.find(touch.address + touch.bytes) == &area;
    return is_near ? Verdict::reported : Verdict::forbidden;
  }

  [[gnu::noinline]] Verdict report_overrun(const Touch& touch) const {
    report(context(), Kind::out_of_bounds, touch, [&](Finding& finding) {
      const Area& area = *touch.area;
      const Unit unit = unit_of(area, touch.bytes);
      const Address first_outside =
          area.holds(touch.address, 1) ? area.start + area.bytes : touch.address;
      finding.message = fmt::format(
          "{} {} {}, which has {}", subject_of(finding.party), verb_of(touch.kind),
          element_at(area, first_outside, touch.bytes), unit.counted(area.bytes / unit.bytes));
      finding.cause = cause_of_overrun(touch, unit);
      if (area.space == Space::dynamic_shared)
        finding.other = party_of(context(), *touch.operation);
    });
    return verdict_on_stray(touch);
  }

  [[gnu::noinline]] Verdict report_askew(const Touch& touch) const {
    report(context(), Kind::misaligned, touch, [&](Finding& finding) {
      finding.message =
          fmt::format("{} {} a value that has to be aligned to {} bytes, at byte {} of {}",
                      subject_of(finding.party), verb_of(touch.kind), alignment_for(touch),
                      static_cast<std::ptrdiff_t>(touch.offset()), name_of(*touch.area));
      finding.cause =
          "A pointer was cast to a wider type at an offset that is no multiple of its size, and a "
          "GPU faults on that. Pad the offset, or take the first elements one by one.";
    });
    return Verdict::forbidden;
  }

  [[gnu::noinline]] Verdict report_freed(const Touch& touch) const {
    report(context(), Kind::use_after_free, touch, [&](Finding& finding) {
      finding.message = fmt::format("{} {} {} after it has been freed", subject_of(finding.party),
                                    verb_of(touch.kind), name_of(*touch.area));
      explain_use_after_free(context(), *touch.area, finding);
    });
    return verdict_on_stray(touch);
  }
};

}  // namespace

std::unique_ptr<Check> check_bounds(Context& context) { return std::make_unique<Bounds>(context); }

}  // namespace ferry::check
