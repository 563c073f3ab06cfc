#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/detail/marks.hpp>
#include <ferry/element.hpp>
#include <string_view>
#include <vector>

// The run-time form of a type's description, which is all that a Mirror knows about the type.
namespace ferry::detail {

struct Layout;

/// The current target and count of a pointer.
struct Reading {
  const void* target;
  std::uint64_t count;
  bool is_negative = false;
  std::uint64_t used = 0;  // An Array's size.
};

struct Member {
  enum class Kind { one, many, array, vector, inside, opaque };
  /// What a pointer is wrapped in. An optional is treated as a pointer to its own value, and the
  /// pointer's slot is the optional's has_value flag.
  enum class Wrapper { none, unique, shared, optional };

  Kind kind;
  Wrapper wrapper = Wrapper::none;
  // The compiler's text that contains the member's name, as "::name]". It is empty for an element.
  const char* spelling = "";
  std::size_t offset = 0;
  std::size_t size = 0;  // For a fixed array, the size of one element.
  std::vector<std::size_t> extents{};
  std::size_t repeats = 1;

  const Layout& (*target)() = nullptr;
  bool is_to_const = false;
  bool is_element = false;        // Whether this is an element of an array of pointers.
  bool is_counted_above = false;  // Whether its count comes from that array's owner.
  Reading (*read)(const void* owner, const void* slot, std::size_t index) = nullptr;
};

struct Layout {
  const char* spelling;  // The compiler's text that contains the type's name, as "= Name]".
  ElementType type;
  std::size_t alignment;
  std::vector<Member> members;
  MarkStruct mark = nullptr;
  /// Whether the type may own memory through a member that its description leaves out, in a way
  /// that cannot be detected at compile time.
  bool may_hide_owner = false;
};

}  // namespace ferry::detail
