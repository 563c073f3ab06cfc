#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/detail/marks.hpp>
#include <ferry/element.hpp>
#include <string_view>
#include <vector>

// A described type, untyped: all that a Mirror knows of it.
namespace ferry::detail {

struct Layout;

/// Where a pointer leads just now.
struct Reading {
  const void* target;
  std::uint64_t count;
  bool is_negative = false;
  std::uint64_t used = 0;  // An Array's size.
};

struct Member {
  enum class Kind { one, many, array, vector, inside, opaque };
  /// What a pointer is wrapped in. An optional counts as one to its value, and its slot is its
  /// flag.
  enum class Wrapper { none, unique, shared, optional };

  Kind kind;
  Wrapper wrapper = Wrapper::none;
  const char* spelling = "";  // Holds "::name]", as the compiler gives it; empty for an element.
  std::size_t offset = 0;
  std::size_t size = 0;  // Of one, where it is a fixed array.
  std::vector<std::size_t> extents{};
  std::size_t repeats = 1;

  const Layout& (*target)() = nullptr;
  bool is_to_const = false;
  bool is_element = false;        // Of an array of pointers.
  bool is_counted_above = false;  // By a member or a function of that array's owner.
  Reading (*read)(const void* owner, const void* slot, std::size_t index) = nullptr;
};

struct Layout {
  const char* spelling;  // Holds "= Name]".
  ElementType type;
  std::size_t alignment;
  std::vector<Member> members;
  MarkStruct mark = nullptr;
  /// It may own memory through a member that its description leaves out, and no compiler can tell.
  bool may_hide_owner = false;
};

}  // namespace ferry::detail
