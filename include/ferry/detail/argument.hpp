#pragma once

#include <cstddef>
#include <ferry/detail/marks.hpp>
#include <ferry/detail/region.hpp>
#include <type_traits>

namespace ferry::detail {

struct GraphArgument;
FERRY_API const GraphArgument& graph_argument(const MirrorState* state);

/// One argument of a launch, untyped. It refers to the caller's object and lasts for that call.
struct Argument {
  enum class Kind { value, buffer, const_buffer, null, shared, mirror };

  Kind kind;
  ElementType type{};
  const void* value = nullptr;
  const Region* region = nullptr;
  std::size_t shared_count = 0;
  const GraphArgument* graph = nullptr;
  MarkStruct mark = nullptr;  // Set only for a struct, or a buffer of structs.
};

struct SharedArray {
  ElementType type;
  std::size_t count;
};

template <class T>
constexpr MarkStruct marker_of() {
  if constexpr (std::is_class_v<T>) return mark_struct<std::remove_cv_t<T>>;
  return nullptr;
}

template <class T>
Argument to_argument(T& object) {
  using enum Argument::Kind;
  if constexpr (DeviceRange<T>) {
    const Region& region = Access::state(object);
    const auto kind = std::is_const_v<DeviceElement<T>> ? const_buffer : buffer;
    return {.kind = kind,
            .type = region.type,
            .region = &region,
            .mark = marker_of<DeviceElement<T>>()};
  } else if constexpr (std::is_base_of_v<MirrorBase, T>) {
    return {.kind = mirror, .graph = &graph_argument(Access::state(object).get())};
  } else if constexpr (std::is_same_v<const T, const SharedArray>) {
    return {.kind = shared, .type = object.type, .shared_count = object.count};
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {.kind = null};
  } else {
    constexpr bool is_span = std::ranges::enable_borrowed_range<std::remove_cv_t<T>>;
    static_assert(
        Element<T> && !std::is_pointer_v<T> && !std::is_array_v<T> && !is_span,
        "a kernel takes Buffers, Views, Mirrors, numbers and trivially copyable structs: upload "
        "host memory first, and borrow a device pointer with <ferry/native.hpp>");
    return {.kind = value, .type = element_type_of<T>(), .value = &object, .mark = marker_of<T>()};
  }
}

}  // namespace ferry::detail
