#pragma once

#include <ferry_sim/abi.h>

#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "check/symbols/debug_info.hpp"

namespace ferry::check {

/// Stands for a line of the user's source.
using Site = std::uint32_t;
constexpr Site nowhere = 0;

/// The calls that a thread is in, to be looked up only if a finding needs them.
struct Stack {
  static Stack capture();

  std::array<void*, 24> returns{};
  /// A launch passes through its kernel's stub, which has the kernel's own lines.
  bool is_of_launch = false;
};

/// Whether a frame pointer can be followed to the caller's.
inline bool has_outer(const ferry_sim::Call& call) {
  constexpr Address largest_frame = 1 << 20;
  const auto step = reinterpret_cast<Address>(call.outer) - reinterpret_cast<Address>(&call);
  return step != 0 && step < largest_frame && step % alignof(ferry_sim::Call) == 0;
}

/// Takes addresses of code to the user's lines, and addresses of variables to their symbols.
class Sites {
 public:
  struct Code {
    Address address = 0;
    Site site = nowhere;
    Address function = 0;
  };

  static const Code unknown;

  /// For a library whose file is about to go. `inside` is any address in it.
  void add_module(const std::filesystem::path& file, Address inside);
  /// Before it is unloaded.
  void remove_module(Address inside);

  // These two results last until the next call.

  /// Only the function that this call returns to.
  const Code& at(const void* return_address) {
    Code& recent = recent_[reinterpret_cast<Address>(return_address) / 4 % recent_.size()];
    if (recent.address != reinterpret_cast<Address>(return_address))
      recent = look_up(return_address);
    return recent;
  }

  /// The innermost caller that is the user's: not a header's, nor Ferry's.
  const Code& of(const ferry_sim::Call* call) {
    for (; call; call = has_outer(*call) ? call->outer : nullptr) {
      if (const Code& code = at(call->return_address); code.site != nowhere) return code;
    }
    return unknown;
  }
  Site of(const Stack& stack);

  const Place& place(Site site) const { return places_[site]; }
  std::optional<Symbol> symbol_at(Address address);

 private:
  Code look_up(const void* return_address);
  DebugInfo* debug_info_at(Address address);

  std::array<Code, 2048> recent_{};
  std::unordered_map<Address, Code> known_;
  std::map<Address, DebugInfo> debug_infos_;  // By bias.
  std::deque<Place> places_{Place{}};
  std::map<std::tuple<std::string, unsigned, std::string>, Site> sites_;
};

}  // namespace ferry::check
