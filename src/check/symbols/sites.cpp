#include "check/symbols/sites.hpp"

#include <execinfo.h>

#include <algorithm>
#include <utility>

namespace ferry::check {
namespace {

bool knows_only_checked_code = false;

/// Returns whether a mangled name is that of a copy or move constructor or assignment. Such a
/// function's line is often just that of its class, so its caller is reported instead.
bool copies_an_object(std::string_view symbol) {
  const std::size_t self = symbol.rfind('S');
  if (self == std::string_view::npos || !symbol.ends_with('_') || symbol.size() - self > 4)
    return false;
  return std::ranges::any_of(
      std::array{"C1ERK", "C2ERK", "aSERK", "C1EO", "C2EO", "aSEO"},
      [&](const char* form) { return symbol.substr(0, self).ends_with(form); });
}

/// Whether a frame pointer can be followed to the caller's.
bool has_outer(const Call& call) {
  constexpr Address largest_frame = 1 << 20;
  const auto step = reinterpret_cast<Address>(call.outer) - reinterpret_cast<Address>(&call);
  return step != 0 && step < largest_frame && step % alignof(Call) == 0;
}

}  // namespace

void know_only_checked_code() { knows_only_checked_code = true; }

Stack Stack::capture() {
  Stack stack;
  backtrace(stack.returns.data(), static_cast<int>(stack.returns.size()));
  // Drop the first frame. It is never the user's, but it has a line if it is a sanitizer's
  // interceptor.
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

Site Sites::of(const Call* call) {
  for (; call; call = has_outer(*call) ? call->outer : nullptr) {
    if (const Site site = at(call->return_address); site != nowhere) return site;
  }
  return nowhere;
}

Site Sites::of(const Stack& stack) {
  if (stack.declared) return of(stack.declared);
  for (const void* const return_address : stack.returns) {
    if (const Site site = at(return_address); site != nowhere) return site;
  }
  return nowhere;
}

std::optional<Symbol> Sites::symbol_at(Address address) {
  DebugInfo* const debug_info = debug_info_at(address);
  return debug_info ? debug_info->symbol_at(address) : std::nullopt;
}

DebugInfo* Sites::debug_info_at(Address address) {
  const std::optional<Segment> segment = segment_at(address);
  if (!segment || segment->bias == own_bias()) return nullptr;
  DebugInfo& file =
      debug_infos_.try_emplace(segment->bias, segment->path, segment->bias).first->second;
  return knows_only_checked_code && !file.has_sources() ? nullptr : &file;
}

Site Sites::at(const void* return_address) {
  return remembered(return_address, [&] {
    // The call itself is just before where it returns to.
    const Address call = reinterpret_cast<Address>(return_address) - 1;
    DebugInfo* const debug_info = debug_info_at(call);
    const std::optional<Symbol> function = debug_info ? debug_info->symbol_at(call) : std::nullopt;
    if (!debug_info || (function && copies_an_object(function->name))) return nowhere;
    return site_for(debug_info->place_at(call));
  });
}

Site Sites::look_up(const ferry_sim::Location* location) {
  DebugInfo* const debug_info = debug_info_at(reinterpret_cast<Address>(location));
  return debug_info
             ? site_for(debug_info->place_of(location->file, location->line, location->folder))
             : nowhere;
}

Site Sites::site_for(std::optional<Place> place) {
  if (!place) return nowhere;
  const auto [entry, is_new] = sites_.try_emplace({place->file, place->line, place->source},
                                                  static_cast<Site>(places_.size()));
  if (is_new) places_.push_back(std::move(*place));
  return entry->second;
}

}  // namespace ferry::check
