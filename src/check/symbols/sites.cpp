#include "check/symbols/sites.hpp"

#include <execinfo.h>

#include <algorithm>
#include <utility>

namespace ferry::check {
namespace {

/// A copy or move constructor or assignment, whose line is often just its class's.
bool copies_an_object(std::string_view symbol) {
  const std::size_t self = symbol.rfind('S');
  if (self == std::string_view::npos || !symbol.ends_with('_') || symbol.size() - self > 4)
    return false;
  return std::ranges::any_of(
      std::array{"C1ERK", "C2ERK", "aSERK", "C1EO", "C2EO", "aSEO"},
      [&](const char* form) { return symbol.substr(0, self).ends_with(form); });
}

}  // namespace

const Sites::Code Sites::unknown{};

Stack Stack::capture() {
  Stack stack;
  backtrace(stack.returns.data(), static_cast<int>(stack.returns.size()));
  // The first is never the user's, though it has a line if it is a sanitizer's interceptor.
  stack.returns[0] = stack.returns[1];
  return stack;
}

void Sites::add_module(const std::filesystem::path& file, Address inside) {
  if (const std::optional<Segment> segment = segment_at(inside))
    debug_infos_.try_emplace(segment->bias, file, segment->bias);
}

void Sites::remove_module(Address inside) {
  if (const std::optional<Segment> segment = segment_at(inside)) debug_infos_.erase(segment->bias);
  known_.clear();
  recent_ = {};
}

Site Sites::of(const Stack& stack) {
  bool is_in_stub = stack.is_of_launch;
  for (const void* const return_address : stack.returns) {
    const Site site = at(return_address).site;
    if (site != nowhere && !std::exchange(is_in_stub, false)) return site;
  }
  return nowhere;
}

std::optional<Symbol> Sites::symbol_at(Address address) {
  DebugInfo* const debug_info = debug_info_at(address);
  return debug_info ? debug_info->symbol_at(address) : std::nullopt;
}

DebugInfo* Sites::debug_info_at(Address address) {
  // Only the number is kept: leaks are placed at exit, when a static object may be gone.
  static const Address own_bias =
      segment_at(reinterpret_cast<Address>(&segment_at)).value_or(Segment{}).bias;
  const std::optional<Segment> segment = segment_at(address);
  if (!segment || segment->bias == own_bias) return nullptr;
  return &debug_infos_.try_emplace(segment->bias, segment->path, segment->bias).first->second;
}

Sites::Code Sites::look_up(const void* return_address) {
  const auto address = reinterpret_cast<Address>(return_address);
  const auto [entry, is_new] = known_.try_emplace(address, Code{address});
  DebugInfo* const debug_info = is_new ? debug_info_at(address) : nullptr;
  // The call itself is just before where it returns to.
  std::optional<Place> place = debug_info ? debug_info->place_at(address - 1) : std::nullopt;
  const std::optional<Symbol> function = place ? debug_info->symbol_at(address - 1) : std::nullopt;
  if (!place || (function && copies_an_object(function->name))) return entry->second;
  const auto site = sites_.try_emplace({place->file, place->line, place->source},
                                       static_cast<Site>(places_.size()));
  if (site.second) places_.push_back(std::move(*place));
  return entry->second = {address, site.first->second, function ? function->start : 0};
}

}  // namespace ferry::check
