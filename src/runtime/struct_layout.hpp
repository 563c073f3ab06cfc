#pragma once

#include <ferry/detail/marks.hpp>
#include <ferry/element.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A struct as the host and as a kernel see it, and whether the two agree.
namespace ferry::detail {

struct ByteRange {
  std::size_t offset;
  std::size_t bytes;

  bool overlaps(const ByteRange& other) const {
    return offset < other.offset + other.bytes && other.offset < offset + bytes;
  }
};

struct HostStruct {
  std::string name;  ///< As the host's compiler spells it, if that is known.
  std::size_t bytes;
  /// Sets its numbers as marks.hpp describes. Empty if nothing is known of its members.
  std::function<void(void*)> mark;
  /// In a Mirror, the members that ferry::pointers lists.
  std::optional<std::vector<ByteRange>> described{};
  /// In a Mirror, what each listed pointer points to, by the pointer's offset.
  std::map<std::size_t, ElementType> targets{};
};

struct KernelStruct {
  struct Member {
    std::string name;
    ByteRange range;
    bool holds_pointer;
    std::size_t target_bytes = 0;  ///< 0 unless it points to numbers that are wider than a byte.
    bool target_is_floating = false;
  };

  std::size_t bytes = 0;  ///< 0 if its compiler cannot tell.
  std::string marked{};   ///< Its bytes as marks.hpp leaves them, or none.
  std::vector<Member> members{};
};

/// Refuses two that differ in size, in a member that both compilers can show, or in the numbers
/// that a member points to. Bytes, enums, unions and classes with constructors match anything.
void require_same_layout(const HostStruct& host, const KernelStruct& kernel);

}  // namespace ferry::detail
