// Reports the faults that an allocation's bounds do not show: bad accesses to a thread's local
// variables, and overruns of an array that is a row or a member of something larger.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

using ferry_sim::Local;

std::string name_of(const Local& local) {
  return *local.name ? fmt::format("its local `{}`", local.name) : "a local variable";
}

std::ptrdiff_t offset_in(const Local& local, const Access& access) {
  return static_cast<const std::byte*>(const_cast<void*>(access.address)) - local.data;
}

void explain_overrun(Finding& finding, const Access& access, const Local& local) {
  const std::ptrdiff_t offset = offset_in(local, access);
  const bool is_array = local.element_bytes < local.bytes;
  const auto unit = static_cast<std::ptrdiff_t>(is_array ? local.element_bytes : 1);
  const std::ptrdiff_t outside =
      offset < 0 ? offset - unit + 1 : std::max(offset, static_cast<std::ptrdiff_t>(local.bytes));
  const char* const word = is_array ? "element" : "byte";
  finding.message += fmt::format("{} {} of {}, which has {}", word, outside / unit, name_of(local),
                                 counted(local.bytes / static_cast<std::size_t>(unit), word));
  finding.cause = offset < 0 ? "The index is negative."
                  : std::cmp_less(offset, local.bytes)
                      ? "The access starts within it and is wider than what is left, as after a "
                        "cast to a larger type."
                      : "The variable's size is fixed, and the index or a loop's limit is not held "
                        "to it. On a GPU, that silently changes the thread's other variables.";
}

class Locals final : public Rule {
 public:
  using Rule::Rule;

  void misused_stack(const ThreadAt& thread, const Access& access, const Local* local) override {
    if (local && is_askew(*local, access)) return report_askew(thread, access, *local);
    report(context(), Kind::out_of_bounds, thread, action_of(access.kind), [&](Finding& finding) {
      finding.message = fmt::format("{} {} ", subject_of(finding.party), verb_of(access.kind));
      if (local && access.is_atomic()) {
        finding.message += name_of(*local) + " with an atomic, on which a GPU faults";
        finding.cause =
            "Atomics work only in global and shared memory. No other thread can reach a local "
            "variable, so it needs none.";
      } else if (local) {
        explain_overrun(finding, access, *local);
      } else if (thread.block.worker.own_stack.holds(reinterpret_cast<Address>(access.address))) {
        finding.message += "its local memory, where it has no variable";
        finding.cause =
            "The pointer is to a variable of a function that has returned, or of a thread that has "
            "ended, or it is far outside its array.";
      } else {
        finding.message += "a local variable of another thread";
        finding.cause =
            "On a GPU, each thread has its own memory at such an address. Put what threads share "
            "in shared memory.";
      }
    });
  }

  void overran_array(const ThreadAt& thread, const Subscript& subscript) override {
    const AllocationRecord* const allocation = context().allocations.holding(subscript.address, 1);
    const Local* const local = subscript.local;
    // An index that leaves the whole variable is reported by the check of the access itself.
    if (local ? subscript.address - reinterpret_cast<Address>(local->data) >= local->bytes
              : !allocation)
      return;
    report(context(), Kind::out_of_bounds, thread, "access", [&](Finding& finding) {
      std::string whole = local ? name_of(*local) : "";
      if (!local) {
        const Operand operand =
            operand_of(*thread.block.launch, {}, *allocation, subscript.address);
        whole = operand.name();
        finding.allocation = describe(context(), operand);
      }
      finding.message = fmt::format("{} uses index {} in a row or a member of {} that has {}",
                                    subject_of(finding.party), subscript.index, whole,
                                    counted(subscript.count, "element"));
      finding.cause =
          "That stays within the variable, and lands in the row or the member next to it. The "
          "subscripts may be swapped, or the array be too small for the block. To go through all "
          "rows at once, start from &array[0][0].";
    });
  }

 private:
  void report_askew(const ThreadAt& thread, const Access& access, const Local& local) {
    report(context(), Kind::misaligned, thread, action_of(access.kind), [&](Finding& finding) {
      finding.message =
          fmt::format("{} {} a value that has to be aligned to {} bytes, at byte {} of {}",
                      subject_of(finding.party), verb_of(access.kind), access.alignment,
                      offset_in(local, access), name_of(local));
      finding.cause = cause_of_misalignment;
    });
  }
};

}  // namespace

std::unique_ptr<Rule> make_locals_rule(Context& context) {
  return std::make_unique<Locals>(context);
}

}  // namespace ferry::check
