// Memory that is used from the wrong side: the host's by a kernel, and the device's by the host.
#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/host.hpp"
#include "core/symbols.hpp"
#include "sim/checker/wording.hpp"
#include "sim/checks/checks.hpp"
#include "sim/disarm.hpp"

namespace ferry::check {
namespace {

using ferry_sim::Range;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
const void* pointer_to(Address address) { return reinterpret_cast<const void*>(address); }

/// The argument that the address is most likely an offset from.
const Operation::Argument* argument_behind(const Operation& launch, Address address) {
  const auto distance = [&](const Operation::Argument& argument) {
    return address - argument.pointer;
  };
  const auto nearest = std::ranges::min_element(launch.arguments, {}, distance);
  return nearest != launch.arguments.end() && distance(*nearest) < 16 * gib ? &*nearest : nullptr;
}

class Pointers final : public Check {
 public:
  using Check::Check;

  void block_began(const RunningBlock& block) override {
    Harmless& harmless = harmless_[block];
    if (std::exchange(harmless.launch, block.launch) != block.launch) harmless.ranges.clear();
  }

  Verdict accessed(Touch& touch) override {
    if (!touch.area) return touch.block ? check_kernel(touch) : Verdict::fine;
    return touch.is_by_host() ? check_host(touch) : Verdict::fine;
  }

 private:
  struct Harmless {
    Ticket launch;
    std::vector<Range> ranges;
  };

  [[gnu::noinline]] Verdict check_host(const Touch& touch) const {
    const Area& area = *touch.area;
    if (area.is_open_to_host() || (area.is_variable() && !area.is_closed_variable))
      return Verdict::fine;
    report(context(), Kind::device_pointer_on_host, touch, [&](Finding& finding) {
      finding.message =
          fmt::format("the host {} {}, which is in the device's memory", verb_of(touch.kind),
                      element_at(area, touch.address, touch.bytes));
      finding.cause =
          area.is_variable()
              ? "Host code sees only a stand-in for a __device__ variable. Use "
                "cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or declare it __managed__."
              : "Only the device can follow such a pointer, and the host would crash. "
                "Copy the data between the two, or use memory that both can reach.";
    });
    return Verdict::reported;
  }

  [[gnu::noinline]] Verdict check_kernel(Touch& touch) {
    std::vector<Range>& harmless = harmless_[*touch.block].ranges;
    auto known =
        std::ranges::find_if(harmless, [&](Range range) { return range.holds(touch.address); });
    if (known == harmless.end()) {
      const std::optional<Segment> segment = segment_at(touch.address);
      if (!segment) return report_stray(touch);
      if (segment->use == Segment::Use::variables) return check_variable(touch);
      known = harmless.insert(known, {segment->start, segment->bytes});
    }
    touch.block->worker.harmless = *known;
    return Verdict::reported;
  }

  /// Some of a program's variables are the device's though it never registers them.
  Verdict check_variable(Touch& touch) const {
    const std::optional<Symbol> symbol = context().sites.symbol_at(touch.address);
    const std::string_view name = symbol ? symbol->name : "";
    if (name.starts_with("_ZGV")) return Verdict::reported;  // The guard of a static.
    const std::string plain = demangle(std::string(name));
    const bool is_ferrys = contains(plain, "ferry_");
    const bool is_local_static = name.starts_with("_ZZ");
    const bool is_spaced = symbol && symbol->start % 4096 == 0;
    if (symbol && !is_ferrys &&
        (is_local_static || (is_spaced && contains(plain, "<")) ||
         context().subject == Context::Subject::kernels)) {
      touch.area = &context().areas.adopt(Space::variable, symbol->start, symbol->bytes);
      touch.area->name = variable_name(std::string(name));
    } else {
      touch.area = context().areas.find_variable_near(touch.address);
    }
    if (touch.area) return Verdict::fine;
    return is_ferrys || !symbol ? Verdict::reported : report_stray(touch);
  }

  Verdict report_stray(const Touch& touch) const {
    const auto original = reinterpret_cast<Address>(sim::disarmed(pointer_to(touch.address)));
    const bool was_argument = context().subject == Context::Subject::program &&
                              !is_mapped(pointer_to(touch.address), 1) &&
                              is_mapped(pointer_to(original), 1);
    const bool is_hosts = was_argument || (is_mapped(pointer_to(touch.address), 1) &&
                                           !context().areas.is_in_arena(touch.address));
    const Operation::Argument* const argument =
        argument_behind(*touch.operation, was_argument ? original : touch.address);
    report(context(), is_hosts ? Kind::host_pointer_on_device : Kind::out_of_bounds, touch,
           [&](Finding& finding) {
             finding.message =
                 fmt::format("kernel {} {} ", touch.operation->kernel, verb_of(touch.kind));
             finding.other = party_of(context(), *touch.operation);
             is_hosts ? explain_host(finding, was_argument ? argument : nullptr)
                      : explain_wild(finding, touch.address, argument);
           });
    return Verdict::forbidden;
  }

  void explain_host(Finding& finding, const Operation::Argument* argument) const {
    finding.message += "the host's ordinary memory";
    if (!argument) {
      finding.cause =
          "The pointer came inside a struct, a table or a lambda. To copy such an object copies "
          "its pointers, and not what they point to: give each of them device memory of its own.";
      return;
    }
    finding.message += fmt::format(", through its parameter `{}`", argument->name);
    const Area* const variable = context().areas.find(argument->pointer);
    finding.cause = variable && variable->is_variable()
                        ? "In host code the name of a __device__ variable is not its address. "
                          "Pass what cudaGetSymbolAddress gives."
                        : "The launch passes a host pointer. Pass one from cudaMalloc, and copy "
                          "the data there.";
  }

  static void explain_wild(Finding& finding, Address address, const Operation::Argument* argument) {
    const bool is_null = address < 16 * mib;
    finding.message += is_null ? "through a null pointer" : "an address that is in no allocation";
    if (is_null && argument && argument->pointer == 0)
      finding.message += fmt::format(", and its parameter `{}` is null", argument->name);
    finding.cause = is_null
                        ? "The pointer was never set, or its allocation failed. A function that "
                          "allocates for its caller has to take the pointer by reference."
                        : "The pointer was never set, or the index is garbage.";
  }

  BySeat<Harmless> harmless_;
};

}  // namespace

std::unique_ptr<Check> check_pointers(Context& context) {
  return std::make_unique<Pointers>(context);
}

void check_result_pointer(Context& context, Address result) {
  Area* const area = context.areas.holding(result, sizeof result);
  if (!area) return;
  area->written.set(result - area->start, result - area->start + sizeof result);
  if (area->space != Space::device) return;
  report_call(context, "the allocation",
              {.kind = Kind::device_pointer_on_host,
               .message = "the host is to store a new allocation's address in the device's memory",
               .cause = "That would crash. Allocate into a variable of the host's, and copy the "
                        "pointer to the device.",
               .allocation = describe(context, *area)});
}

}  // namespace ferry::check
