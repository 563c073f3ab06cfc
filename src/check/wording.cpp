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

Party party_of(Context& context, const Operation& operation) {
  return {context.sites.place(context.sites.of(operation.call)), operation.function,
          operation.kernel};
}

Party party_of(Context& context, const MemoryAccess& access) {
  if (!access.instruction) return party_of(context, *access.operation);
  const Place& place = context.sites.place(site_of(context, access));
  if (!access.block) return {place, action_of(access.kind)};
  return thread_of(*access.operation, access.block->rank, access.thread, place,
                   action_of(access.kind));
}

Site site_of(Context& context, const MemoryAccess& access) {
  return access.site != nowhere ? access.site : context.sites.of(access.operation->call);
}

Storage describe(Context& context, const AllocationRecord& allocation) {
  return {allocation.name, name_of(allocation.space), allocation.bytes,
          context.sites.place(context.sites.of(allocation.made))};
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
  return allocation.space == Space::dynamic_shared ? "the dynamic shared memory" : "the allocation";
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

std::string element_at(const AllocationRecord& allocation, Address address,
                       std::size_t access_bytes) {
  const Unit unit = unit_of(allocation, access_bytes);
  const std::string index =
      address >= allocation.start
          ? format_count((address - allocation.start) / unit.bytes)
          : "-" + format_count((allocation.start - address - 1) / unit.bytes + 1);
  return fmt::format("{} {} of {}", unit.bytes == 1 ? "byte" : "element", index,
                     name_of(allocation));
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
