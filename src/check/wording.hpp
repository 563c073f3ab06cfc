#pragma once

#include <fmt/core.h>

#include "check/rule.hpp"
#include "core/text.hpp"

// The parts and phrases that findings have in common.
namespace ferry::check {

constexpr const char* cause_of_misalignment =
    "A pointer was cast to a wider type at an offset that is no multiple of its size, and a "
    "GPU faults on that. Pad the offset, or take the first elements one by one.";

Party party_of(Context& context, const MemoryAccess& access);
/// Describes the call that issued the operation.
Party party_of(Context& context, const Operation& operation);
Party thread_of(const Operation& launch, std::uint64_t block_rank, unsigned thread, Place place,
                std::string action);
Party thread_of(Context& context, const Operation& launch, std::uint64_t block_rank,
                unsigned thread, TraceId trace, std::string action);
Party party_of(Context& context, const ThreadAt& thread, std::string action);
std::string action_of(Access::Kind kind);

/// Returns the site of the access or, for a copy, that of its call.
Site site_of(Context& context, const MemoryAccess& access);

/// Memory as a kernel sees it: it starts where the parameter used for the access points, and has
/// that parameter's name.
struct Operand {
  /// Returns a phrase such as "`out`" or "the allocation".
  std::string name() const;
  /// Returns a phrase such as "element 1,000 of `v`".
  std::string element_at(Address address, std::size_t access_bytes) const;

  const AllocationRecord& allocation;
  std::string bare_name;
  Address start;
  std::size_t bytes;
};

Operand operand_of(const Operation& operation, const ferry_sim::AccessTraits& traits,
                   const AllocationRecord& allocation, Address address);
/// The access must have an allocation.
Operand operand_of(const MemoryAccess& access);

Storage describe(Context& context, const AllocationRecord& allocation);
Storage describe(Context& context, const Operand& operand);
inline Storage describe(Context& context, const MemoryAccess& access) {
  return describe(context, operand_of(access));
}

/// Notes a finding at an access. `explain` fills in the message and the cause, the first time only.
Finding& report(Context& context, Kind kind, const MemoryAccess& access, auto explain) {
  return context.findings.note({kind, site_of(context, access)}, access.operation->number, [&] {
    Finding finding{kind, party_of(context, access)};
    if (access.allocation) finding.allocation = describe(context, access);
    explain(finding);
    return finding;
  });
}

/// Notes a finding at a thread's current site, for an event that need not be an access.
void report(Context& context, Kind kind, const ThreadAt& thread, const std::string& action,
            auto explain) {
  context.findings.note({kind, context.traces[thread.trace].site}, thread.block.launch->number,
                        [&] {
                          Finding finding{kind, party_of(context, thread, action)};
                          explain(finding);
                          return finding;
                        });
}

/// The call that freed an allocation.
Party free_of(Context& context, const Stack& call);
/// Adds to the finding the call that freed the allocation, and the usual causes.
void explain_use_after_free(Context& context, const AllocationRecord& allocation, Finding& finding);

/// Notes a finding at the call of the runtime that this thread is in.
void report_call(Context& context, std::string_view function, Finding finding);

/// Returns a phrase such as "`out`" or "the allocation".
std::string name_of(const AllocationRecord& allocation);
/// Returns a sentence's subject: "kernel k", "the host", or the name of the function that was
/// called.
std::string subject_of(const Party& party);
/// Returns "reads", "writes" or "updates".
std::string_view verb_of(Access::Kind kind);

/// The unit in which messages count an allocation's size and indices.
struct Unit {
  std::size_t bytes;
  std::string singular;  ///< "float", "element", "byte"

  std::string plural() const { return singular + "s"; }
  /// Returns a phrase such as "4,194,304 floats".
  std::string counted(std::size_t count) const {
    return fmt::format("{} {}", format_count(count), count == 1 ? singular : plural());
  }
};

/// Returns the allocation's element type if it is known, else elements of the access's size if
/// those fit, and else bytes.
Unit unit_of(const AllocationRecord& allocation, std::size_t access_bytes = 1);

}  // namespace ferry::check
