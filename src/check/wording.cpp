#include "check/wording.hpp"

#include "executor/limits.hpp"

namespace ferry::check {
namespace {

Coordinates coordinates_of(std::uint64_t rank, ferry_sim::Index size) {
  const ferry_sim::Index index = executor::index_of(rank, size);
  return {index.x, index.y, index.z};
}

const char* name_of(Space space) {
  switch (space) {
    case Space::managed:
    case Space::managed_variable: return "managed";
    case Space::pinned:
    case Space::registered: return "pinned";
    case Space::shared: return "shared";
    case Space::dynamic_shared: return "dynamic shared";
    default: return "device";
  }
}

}  // namespace

std::string action_of(Access::Kind kind) {
  return std::array{"read", "write", "atomic"}[static_cast<std::size_t>(kind)];
}

std::string_view verb_of(Access::Kind kind) {
  return std::array{"reads", "writes", "updates"}[static_cast<std::size_t>(kind)];
}

Party thread_of(const Operation& launch, std::uint64_t block_rank, unsigned thread, Place place,
                std::string action) {
  return {std::move(place), std::move(action), launch.kernel,
          coordinates_of(block_rank, launch.grid), coordinates_of(thread, launch.block)};
}

Party thread_of(Context& context, const Operation& launch, std::uint64_t block_rank,
                unsigned thread, TraceId trace, std::string action) {
  const Trace& steps = context.traces[trace];
  const Site site = steps.site != nowhere ? steps.site : context.sites.of(launch.call);
  Party party = thread_of(launch, block_rank, thread, context.sites.place(site), std::move(action));
  for (const Site caller : steps.callers) party.callers.push_back(context.sites.place(caller));
  return party;
}

Party party_of(Context& context, const ThreadAt& thread, std::string action) {
  return thread_of(context, *thread.block.launch, thread.block.rank, thread.thread, thread.trace,
                   std::move(action));
}

Party party_of(Context& context, const Operation& operation) {
  return {context.sites.place(context.sites.of(operation.call)), operation.function,
          operation.kernel};
}

Party party_of(Context& context, const MemoryAccess& access) {
  if (!access.instruction) return party_of(context, *access.operation);
  if (!access.block) return {context.sites.place(site_of(context, access)), action_of(access.kind)};
  return party_of(context, {*access.block, access.thread, access.trace}, action_of(access.kind));
}

Site site_of(Context& context, const MemoryAccess& access) {
  return access.site != nowhere ? access.site : context.sites.of(access.operation->call);
}

Storage describe(Context& context, const AllocationRecord& allocation) {
  return {allocation.name, name_of(allocation.space), allocation.bytes,
          context.sites.place(context.sites.of(allocation.made))};
}

Storage describe(Context& context, const Operand& operand) {
  Storage storage = describe(context, operand.allocation);
  // The size shown is the whole allocation's, so do not pair it with the name of only a part.
  if (operand.start == operand.allocation.start) storage.name = operand.bare_name;
  return storage;
}

Operand operand_of(const Operation& operation, const ferry_sim::AccessTraits& traits,
                   const AllocationRecord& allocation, Address address) {
  const auto is_inside = [&](const Operation::Argument& argument) {
    return !allocation.is_variable() && allocation.holds(argument.pointer, 1);
  };
  const Operation::Argument* argument = operation.argument(traits.parameter);
  if (!argument || !is_inside(*argument)) {
    // The compiled code does not show which argument was used, so take the one that points nearest
    // below the address.
    argument = nullptr;
    for (const Operation::Argument& each : operation.arguments) {
      if (is_inside(each) && each.pointer <= address &&
          (!argument || each.pointer > argument->pointer))
        argument = &each;
    }
  }
  if (!argument || argument->name.empty())
    return {allocation, allocation.name, allocation.start, allocation.bytes};
  return {allocation, argument->name, argument->pointer,
          argument->bytes.value_or(allocation.start + allocation.bytes - argument->pointer)};
}

Operand operand_of(const MemoryAccess& access) {
  return operand_of(
      *access.operation,
      access.instruction ? ferry_sim::AccessTraits(*access.instruction) : ferry_sim::AccessTraits{},
      *access.allocation, access.address);
}

std::string Operand::name() const {
  return bare_name.empty() ? name_of(allocation) : fmt::format("`{}`", bare_name);
}

void report_call(Context& context, std::string_view function, Finding finding) {
  const Site site = context.sites.of(Stack::capture());
  finding.party.place = context.sites.place(site);
  finding.party.action = function;
  context.findings.note({finding.kind, site}, context.order.host()->number,
                        [&] { return std::move(finding); });
}

std::string name_of(const AllocationRecord& allocation) {
  if (!allocation.name.empty()) return fmt::format("`{}`", allocation.name);
  return allocation.space == Space::dynamic_shared ? "the dynamic shared memory"
                                                   : std::string(allocation.title);
}

std::string subject_of(const Party& party) {
  if (!party.kernel.empty()) return "kernel " + party.kernel;
  const bool is_access =
      party.action == "read" || party.action == "write" || party.action == "atomic";
  return is_access ? "the host" : party.action;
}

Unit unit_of(const AllocationRecord& allocation, std::size_t access_bytes) {
  const AllocationRecord::Element& element = allocation.element;
  if (element.bytes > 1 && allocation.bytes % element.bytes == 0) {
    const bool is_plain_word =
        element.type == "float" || element.type == "double" || element.type == "int";
    return {element.bytes, is_plain_word ? element.type : "element"};
  }
  const bool fits = access_bytes > 1 && access_bytes <= 16 && allocation.bytes % access_bytes == 0;
  return fits ? Unit{access_bytes, fmt::format("{}-byte element", access_bytes)} : Unit{1, "byte"};
}

std::string Operand::element_at(Address address, std::size_t access_bytes) const {
  const Unit unit = unit_of(allocation, access_bytes);
  const std::string index = address >= start
                                ? format_count((address - start) / unit.bytes)
                                : "-" + format_count((start - address - 1) / unit.bytes + 1);
  return fmt::format("{} {} of {}", unit.bytes == 1 ? "byte" : "element", index, name());
}

Party free_of(Context& context, const Stack& call) {
  return {context.sites.place(context.sites.of(call)), "the free"};
}

void explain_use_after_free(Context& context, const AllocationRecord& allocation,
                            Finding& finding) {
  if (allocation.freed) finding.other = free_of(context, *allocation.freed);
  finding.cause =
      "Free it only after its last use. A copy of an object whose destructor frees it does so "
      "early, and so does a reset of the device.";
}

}  // namespace ferry::check
