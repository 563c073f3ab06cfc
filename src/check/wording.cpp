#include "sim/checker/wording.hpp"

#include "sim/limits.hpp"

namespace ferry::check {
namespace {

Coordinates coordinates_of(std::uint64_t rank, ferry_sim::Index size) {
  const ferry_sim::Index index = sim::index_of(rank, size);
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

Party party_of(Context& context, const Touch& touch) {
  if (!touch.access) return party_of(context, *touch.operation);
  const Place& place = context.sites.place(site_of(context, touch));
  if (!touch.block) return {place, action_of(touch.kind)};
  return thread_of(*touch.operation, touch.block->rank, touch.thread, place, action_of(touch.kind));
}

Site site_of(Context& context, const Touch& touch) {
  return touch.code.site != nowhere ? touch.code.site : context.sites.of(touch.operation->call);
}

Storage describe(Context& context, const Area& area) {
  return {area.name, name_of(area.space), area.bytes,
          context.sites.place(context.sites.of(area.made))};
}

void report_call(Context& context, std::string_view function, Finding finding) {
  const Site site = context.sites.of(Stack::capture());
  finding.party.place = context.sites.place(site);
  finding.party.action = function;
  context.ledger.note({finding.kind, site}, context.order.host()->number,
                      [&] { return std::move(finding); });
}

std::string name_of(const Area& area) {
  if (!area.name.empty()) return fmt::format("`{}`", area.name);
  return area.space == Space::dynamic_shared ? "the dynamic shared memory" : "the allocation";
}

std::string subject_of(const Party& party) {
  if (!party.kernel.empty()) return "kernel " + party.kernel;
  const bool is_access =
      party.action == "read" || party.action == "write" || party.action == "atomic";
  return is_access ? "the host" : party.action;
}

Unit unit_of(const Area& area, std::size_t access_bytes) {
  const Area::Element& element = area.element;
  if (element.bytes > 1 && area.bytes % element.bytes == 0) {
    const bool is_plain_word =
        element.type == "float" || element.type == "double" || element.type == "int";
    return {element.bytes, is_plain_word ? element.type : "element"};
  }
  const bool fits = access_bytes > 1 && access_bytes <= 16 && area.bytes % access_bytes == 0;
  return fits ? Unit{access_bytes, fmt::format("{}-byte element", access_bytes)} : Unit{1, "byte"};
}

std::string element_at(const Area& area, Address address, std::size_t access_bytes) {
  const Unit unit = unit_of(area, access_bytes);
  const std::string index = address >= area.start
                                ? format_count((address - area.start) / unit.bytes)
                                : "-" + format_count((area.start - address - 1) / unit.bytes + 1);
  return fmt::format("{} {} of {}", unit.bytes == 1 ? "byte" : "element", index, name_of(area));
}

}  // namespace ferry::check
