// Finds memory that is used from the wrong side: the host's by a kernel, and the device's by the
// host.
#include <algorithm>

#include "check/disarm.hpp"
#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "core/arithmetic.hpp"
#include "core/host.hpp"

namespace ferry::check {
namespace {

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

class Pointers final : public Rule {
 public:
  explicit Pointers(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    if (access.block && !access.allocation) return check_kernel(access);
    if (access.block && access.allocation->space == Space::variable_shadow)
      return report_stray(access);
    return access.allocation && access.is_by_host() ? check_host(access) : Verdict::fine;
  }

  void allocation_requested(Address result) override {
    AllocationRecord* const allocation = context().allocations.holding(result, sizeof result);
    if (!allocation) return;
    allocation->written.set(result - allocation->start, result - allocation->start + sizeof result);
    if (allocation->space != Space::device) return;
    report_call(
        context(), "the allocation",
        {.kind = Kind::device_pointer_on_host,
         .message = "the host is to store a new allocation's address in the device's memory",
         .cause = "That would crash. Allocate into a variable of the host's, and copy the "
                  "pointer to the device.",
         .allocation = describe(context(), *allocation)});
  }

 private:
  [[gnu::noinline]] Verdict check_host(const MemoryAccess& access) const {
    const AllocationRecord& allocation = *access.allocation;
    if (allocation.is_open_to_host() || allocation.is_const || allocation.space == Space::literal)
      return Verdict::fine;
    report(context(), Kind::device_pointer_on_host, access, [&](Finding& finding) {
      finding.message =
          fmt::format("the host {} {}, which is in the device's memory", verb_of(access.kind),
                      operand_of(access).element_at(access.address, access.bytes));
      finding.cause =
          allocation.space == Space::variable_shadow
              ? "Host code sees only a stand-in for a __device__ variable. Use "
                "cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or declare it __managed__."
              : "Only the device can follow such a pointer, and the host would crash. "
                "Copy the data between the two, or use memory that both can reach.";
    });
    return Verdict::reported;
  }

  [[gnu::noinline]] Verdict check_kernel(MemoryAccess& access) const {
    access.shortcut = nullptr;
    access.allocation = context().allocations.find_variable_near(access.address);
    if (access.allocation) return Verdict::fine;
    // The runtime gives a kernel its own constants, such as the names of errors.
    const std::optional<Segment> segment = segment_at(access.address);
    const bool is_runtimes = segment && segment->is_constant && segment->bias == own_bias();
    return is_runtimes ? Verdict::reported : report_stray(access);
  }

  Verdict report_stray(const MemoryAccess& access) const {
    const auto original = reinterpret_cast<Address>(disarmed(pointer_to(access.address)));
    const bool was_argument = context().subject == Context::Subject::program &&
                              !is_mapped(pointer_to(access.address), 1) &&
                              is_mapped(pointer_to(original), 1);
    const bool is_hosts =
        was_argument || (is_mapped(pointer_to(access.address), 1) &&
                         !context().allocations.is_in_address_space(access.address));
    const Operation::Argument* const argument =
        argument_behind(*access.operation, was_argument ? original : access.address);
    report(context(), is_hosts ? Kind::host_pointer_on_device : Kind::out_of_bounds, access,
           [&](Finding& finding) {
             finding.message =
                 fmt::format("kernel {} {} ", access.operation->kernel, verb_of(access.kind));
             finding.other = party_of(context(), *access.operation);
             is_hosts ? explain_host(finding, was_argument ? argument : nullptr)
                      : explain_wild(finding, access.address, argument);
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
    const AllocationRecord* const variable = context().allocations.find(argument->pointer);
    finding.cause = variable && variable->space == Space::variable_shadow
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
};

}  // namespace

std::unique_ptr<Rule> make_pointers_rule(Context& context) {
  return std::make_unique<Pointers>(context);
}

}  // namespace ferry::check
