// Finds accesses that are out of bounds, misaligned or to freed memory, and writes to constant
// memory.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "core/arithmetic.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

/// A stray access within this distance of its allocation is reported and then allowed. A GPU's
/// pages are this large, so it would fault on anything farther off.
constexpr std::size_t forgiven_distance = 2 * mib;

/// Returns whether the access would have been in bounds if a 32-bit index had not wrapped round.
bool has_wrapped(const MemoryAccess& access, const Operand& operand, const Unit& unit) {
  return access.address < operand.start &&
         std::ranges::any_of(std::array{unit.bytes, access.bytes, std::size_t{1}},
                             [&](std::size_t step) {
                               return access.address + (step << 32) - operand.start < operand.bytes;
                             });
}

/// Explains an overrun by a grid that has more threads than the array has elements. Returns an
/// empty string if that does not fit the access.
std::string cause_by_grid(const MemoryAccess& access, const Operand& operand, const Unit& unit) {
  const Operation& launch = *access.operation;
  const std::size_t elements = operand.bytes / unit.bytes;
  const std::size_t block = executor::volume(launch.block);
  const std::size_t threads = block * executor::volume(launch.grid);
  const bool is_flat = threads == std::size_t{launch.block.x} * launch.grid.x;
  if (threads <= elements || (is_flat && (access.address - operand.start) / unit.bytes !=
                                             access.block->rank * block + access.thread))
    return "";
  // One block may be far larger than a small array, so there only an exact match says anything.
  const std::size_t slack = threads == block ? 1 : block;
  if (unit.bytes > 1 && operand.bytes <= threads && threads < operand.bytes + slack) {
    return "It has about as many bytes as the grid has threads. Its size may have been given in "
           "elements, where bytes are meant: multiply by sizeof.";
  }
  // With more than one dimension, the array's shape is unknown, and so is which threads are spare.
  return fmt::format(
      "The grid has {} threads for {}. {}", format_count(threads), unit.counted(elements),
      is_flat
          ? "The spare ones need a guard, such as `if (i < n)`, with < and not <=."
          : "If this one is spare, each dimension needs a guard. Otherwise a stride or an index "
            "is wrong.");
}

std::string cause_of_overrun(const MemoryAccess& access, const Operand& operand, const Unit& unit) {
  const AllocationRecord& allocation = *access.allocation;
  if (access.operation->is_of_cccl && access.instruction->is_by_cccl)
    return "A range that the algorithm was given is too short, or its count is too large.";
  if (has_wrapped(access, operand, unit))
    return "The index has overflowed 32 bits and become negative. Work it out in size_t, from its "
           "first product on.";
  if (access.address < operand.start) {
    return access.block && access.thread == 0 && access.block->rank == 0
               ? "The index is negative. Threads at an edge have no neighbour there, and need a "
                 "test for that."
               : "The index is negative. It may be of a neighbour past an edge, or a -1 that "
                 "stands for none.";
  }
  if (allocation.space == Space::dynamic_shared) {
    return "The third value between <<< and >>> sizes an extern __shared__ array, in bytes and "
           "not in elements. It is 0 if it is left out.";
  }
  if (allocation.is_shared())
    return "The array is smaller than the block needs, or the index is of the grid and not of the "
           "block.";
  if (const AllocationRecord::Element& element = allocation.element;
      !element.is_scalar && element.bytes > 1 && operand.bytes > element.bytes &&
      operand.bytes % element.bytes != 0) {
    return fmt::format(
        "Its {} bytes are no whole number of {}, which has {}. The host may have used another type "
        "or layout.",
        format_count(operand.bytes), element.type, element.bytes);
  }
  const std::string cause = access.block ? cause_by_grid(access, operand, unit) : "";
  return cause.empty()
             ? "The index, a stride or a loop's limit is too large, or the allocation is too small."
             : cause;
}

/// Returns the part that holds the address, or else the nearest one.
ferry_sim::Range part_at(const AllocationRecord& allocation, Address address) {
  const auto after =
      std::ranges::upper_bound(allocation.parts, address, {}, &ferry_sim::Range::start);
  if (after == allocation.parts.begin()) return *after;
  const Address end = after[-1].start + after[-1].bytes;
  const bool is_nearer_next =
      after != allocation.parts.end() && address > end && after->start - address < address - end;
  return is_nearer_next ? *after : after[-1];
}

bool holds(ferry_sim::Range range, Address address, std::size_t bytes) {
  return range.holds(address) && bytes <= range.bytes - (address - range.start);
}

/// Returns whether the bytes are within the view through which they are accessed. If that view is
/// unknown, any view of the allocation that the kernel was given will do.
bool is_within_view(const MemoryAccess& access, Address address, std::size_t bytes) {
  const auto is_view = [&](const Operation::Argument& each) {
    return each.bytes && access.allocation->holds(each.pointer, 0);
  };
  const auto has_them = [&](const Operation::Argument& each) {
    return holds({each.pointer, each.bytes.value_or(0)}, address, bytes);
  };
  const Operation& launch = *access.operation;
  if (const Operation::Argument* const own = launch.argument(access.instruction->parameter);
      own && is_view(*own))
    return has_them(*own);
  return std::ranges::none_of(launch.arguments, is_view) ||
         std::ranges::any_of(launch.arguments, has_them);
}

class Bounds final : public Rule {
 public:
  explicit Bounds(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    if (!access.allocation) return Verdict::fine;
    const AllocationRecord& allocation = *access.allocation;
    if (allocation.freed) return report_freed(access);
    if (access.block && (access.address & (access.instruction->alignment - 1U)) != 0)
      return report_askew(access);
    if (!allocation.holds(access.address, access.bytes)) {
      if (!access.block || allocation.parts.empty())
        return report_overrun(access, operand_of(access));
      report_overrun_of_part(access);
      return verdict_on_stray(access);
    }
    if (!access.block) return Verdict::fine;
    if (access.is_write() &&
        (allocation.is_in_constant_memory || allocation.space == Space::literal ||
         (allocation.is_const && allocation.space == Space::variable)))
      return report_constant(access);
    return access.operation->has_views || !allocation.parts.empty() ? check_part(access)
                                                                    : Verdict::fine;
  }

  void overflowed_index(const ThreadAt& thread, int a, int b) override {
    if (thread.block.serial != overflow_.block_serial || thread.thread != overflow_.thread)
      overflow_ = {thread.block.serial, thread.thread, context().traces[thread.trace].site, a, b};
  }

 private:
  /// A thread's first multiplication that overflowed an int while it computed an address.
  struct Overflow {
    std::uint64_t block_serial = 0;
    unsigned thread = 0;
    Site site = nowhere;
    int a = 0;
    int b = 0;
  };

  /// Checks an access against a view or a Mirror's array, whose bounds lie within an allocation.
  [[gnu::noinline]] Verdict check_part(MemoryAccess& access) const {
    const AllocationRecord& allocation = *access.allocation;
    if (allocation.parts.empty()) {
      if (access.shortcut &&
          !is_within_view(access, access.shortcut->start, access.shortcut->bytes))
        access.shortcut = nullptr;
      return is_within_view(access, access.address, access.bytes)
                 ? Verdict::fine
                 : report_overrun(access, operand_of(access));
    }
    const ferry_sim::Range part = part_at(allocation, access.address);
    if (access.shortcut && !holds(part, access.shortcut->start, access.shortcut->bytes))
      access.shortcut = nullptr;
    if (holds(part, access.address, access.bytes)) return Verdict::fine;
    report_overrun_of_part(access);
    return Verdict::reported;
  }

  void report_overrun_of_part(const MemoryAccess& access) const {
    const ferry_sim::Range part = part_at(*access.allocation, access.address);
    report(context(), Kind::out_of_bounds, access, [&](Finding& finding) {
      finding.message = fmt::format(
          "{} {} {} at offset {} of one of a Mirror's arrays, which has {}",
          subject_of(finding.party), verb_of(access.kind), counted(access.bytes, "byte"),
          static_cast<std::ptrdiff_t>(access.address - part.start), counted(part.bytes, "byte"));
      finding.cause =
          access.address < part.start
              ? "The index is negative, or has run far past the end of the array before this one."
              : "The index is too large, the count in the struct's description is too small, or "
                "the kernel declares larger elements than the host has.";
    });
  }

  [[gnu::noinline]] Verdict report_constant(const MemoryAccess& access) const {
    report(context(), Kind::out_of_bounds, access, [&](Finding& finding) {
      finding.message = fmt::format("{} {} {}, which is constant", subject_of(finding.party),
                                    verb_of(access.kind),
                                    operand_of(access).element_at(access.address, access.bytes));
      finding.cause =
          "A kernel can only read such memory: a GPU faults, or goes on with the old value. Make "
          "it a plain __device__ variable, or set it from the host.";
    });
    return Verdict::forbidden;
  }

  /// Decides whether a stray access may go ahead. A store must not reach the program's own memory,
  /// or land so far off that such stores could fill the checker's address space.
  Verdict verdict_on_stray(const MemoryAccess& access) const {
    const AllocationRecord& allocation = *access.allocation;
    if (!context().allocations.is_in_address_space(access.address))
      return access.is_write() ? Verdict::forbidden : Verdict::reported;
    const Address from_margin = access.address + forgiven_distance - allocation.start;
    const bool is_near = access.bytes < forgiven_distance &&
                         from_margin < allocation.bytes + 2 * forgiven_distance &&
                         context().allocations.find(access.address + access.bytes) == &allocation;
    return is_near ? Verdict::reported : Verdict::forbidden;
  }

  [[gnu::noinline]] Verdict report_overrun(const MemoryAccess& access,
                                           const Operand& operand) const {
    report(context(), Kind::out_of_bounds, access, [&](Finding& finding) {
      const AllocationRecord& allocation = *access.allocation;
      const Unit unit = unit_of(allocation, access.bytes);
      const bool starts_within = access.address - operand.start < operand.bytes;
      finding.message = fmt::format(
          "{} {} {}, which has {}", subject_of(finding.party), verb_of(access.kind),
          operand.element_at(starts_within ? operand.start + operand.bytes : access.address,
                             access.bytes),
          unit.counted(operand.bytes / unit.bytes));
      finding.cause = cause_of_overrun(access, operand, unit);
      if (access.block && overflow_.block_serial == access.block->serial &&
          overflow_.thread == access.thread) {
        finding.cause = fmt::format(
            "The index has overflowed 32 bits, in {} * {}. Cast one of the two to size_t first.",
            overflow_.a, overflow_.b);
        finding.other = Party{context().sites.place(overflow_.site), "the product"};
      }
      if (allocation.space == Space::dynamic_shared)
        finding.other = party_of(context(), *access.operation);
    });
    return verdict_on_stray(access);
  }

  [[gnu::noinline]] Verdict report_askew(const MemoryAccess& access) const {
    report(context(), Kind::misaligned, access, [&](Finding& finding) {
      finding.message = fmt::format(
          "{} {} a value that has to be aligned to {} bytes, at byte {} of {}",
          subject_of(finding.party), verb_of(access.kind), access.instruction->alignment,
          static_cast<std::ptrdiff_t>(access.address - operand_of(access).start),
          operand_of(access).name());
      finding.cause = cause_of_misalignment;
    });
    return Verdict::forbidden;
  }

  [[gnu::noinline]] Verdict report_freed(const MemoryAccess& access) const {
    report(context(), Kind::use_after_free, access, [&](Finding& finding) {
      finding.message = fmt::format("{} {} {} after it has been freed", subject_of(finding.party),
                                    verb_of(access.kind), operand_of(access).name());
      explain_use_after_free(context(), *access.allocation, finding);
    });
    return verdict_on_stray(access);
  }

  Overflow overflow_;
};

}  // namespace

std::unique_ptr<Rule> make_bounds_rule(Context& context) {
  return std::make_unique<Bounds>(context);
}

}  // namespace ferry::check
