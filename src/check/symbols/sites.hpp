#pragma once

#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "check/symbols/debug_info.hpp"
#include "executor/abi.hpp"

namespace ferry::check {

/// Stands for a line of the user's source.
using Site = std::uint32_t;
constexpr Site nowhere = 0;

/// A captured call stack, whose lines are looked up only if a finding needs them.
struct Stack {
  static Stack capture();

  /// Thrust's algorithms launch their kernels about 30 calls below the user's.
  std::array<void*, 48> returns{};
  /// For a variable, its declaration replaces the calls.
  const ferry_sim::Location* declared = nullptr;
};

/// What a frame pointer points to. All host functions of a checked build keep one.
struct Call {
  const Call* outer;
  const void* return_address;
};

/// From now on, only code that Ferry has built for checking is given source lines. This is for a
/// process such as Python's, whose own lines would be no help, and whose libraries take long to
/// read.
void know_only_checked_code();

/// Maps kernels' sites and host code to the user's lines, and addresses of variables to their
/// symbols.
class Sites {
 public:
  /// Reads a library's debug information now, because its file is about to be deleted. `inside` is
  /// any address in the library.
  void add_module(const std::filesystem::path& file, Address inside);
  /// Call this before the library is unloaded.
  void remove_module(Address inside);

  /// Returns the line of a kernel's access or call. For code in a system header, it returns the
  /// innermost of `callers` that is in the user's code.
  Site of(const ferry_sim::Site* site, const ferry_sim::Frame* callers) {
    for (; site && !site->location && callers; callers = callers->outer) site = callers->site;
    return site ? of(site->location) : nowhere;
  }
  Site of(const ferry_sim::Frame* frame) { return of(frame->site, frame->outer); }
  Site of(const ferry_sim::Location* location) {
    return remembered(location, [&] { return look_up(location); });
  }
  /// Returns the innermost call that is in the user's code, and not in a library's header or in
  /// Ferry.
  Site of(const Call* call);
  Site of(const Stack& stack);

  const Place& place(Site site) const { return places_[site]; }
  std::optional<Symbol> symbol_at(Address address);

 private:
  Site remembered(const void* key, auto find) {
    auto& [recent_key, recent] = recent_[reinterpret_cast<Address>(key) / 4 % recent_.size()];
    if (recent_key == key) return recent;
    const auto [entry, is_new] = known_.try_emplace(key, nowhere);
    if (is_new) entry->second = find();
    recent_key = key;
    return recent = entry->second;
  }

  Site at(const void* return_address);
  Site look_up(const ferry_sim::Location* location);
  Site site_for(std::optional<Place> place);
  DebugInfo* debug_info_at(Address address);

  std::array<std::pair<const void*, Site>, 2048> recent_{};
  std::unordered_map<const void*, Site> known_;
  std::map<Address, DebugInfo> debug_infos_;  // By bias.
  std::deque<Place> places_{Place{}};
  std::map<std::tuple<std::string, unsigned, std::string>, Site> sites_;
};

}  // namespace ferry::check
