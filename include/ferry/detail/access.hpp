#pragma once

#if __cplusplus < 202002L
#error "Ferry needs C++20: compile with -std=c++20 or later"
#endif

#define FERRY_API __attribute__((visibility("default")))

// Nothing in ferry::detail is part of the interface.
namespace ferry::detail {

class DeviceState;
class QueueState;
struct EventState;
class ProgramState;
struct KernelState;
struct Allocation;
class MirrorState;

/// Gives the library access to the private parts of the public classes, so that their public
/// interfaces hold only what users need.
struct Access {
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return handle.state_;
  }

  template <class Handle, class... Parts>
  static Handle make(Parts&&... parts) {
    return Handle(static_cast<Parts&&>(parts)...);
  }
};

// Bases by which the templates know Ferry's own types.
struct DeviceRangeBase {};
struct MirrorBase {};

struct MoveOnly {
  MoveOnly() = default;
  MoveOnly(const MoveOnly&) = delete;
  MoveOnly(MoveOnly&&) = default;
  MoveOnly& operator=(const MoveOnly&) = delete;
  MoveOnly& operator=(MoveOnly&&) = default;
  ~MoveOnly() = default;
};

}  // namespace ferry::detail
