#include "sdk/cnrt/copies.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <optional>

#include "sdk/cnrt/devices.hpp"
#include "sdk/cnrt/find_checker.hpp"
#include "sdk/cnrt/memory.hpp"
#include "sdk/cnrt/status.hpp"

namespace ferry::cnrt {
namespace {

/// One end of a copy.
class Side {
 public:
  Side(const char* name, const void* address, std::size_t bytes) : block_(find_block(address)) {
    const auto refuse = [&](const std::string& problem) {
      throw Refusal{Failure::bad_argument, fmt::format("the {} {}", name, problem)};
    };
    if (!address) refuse("is null");
    if (!block_ && is_device_memory(address)) refuse("is device memory that is not allocated");
    if (!block_) return;
    const auto room = static_cast<std::size_t>(block_->start + block_->bytes -
                                               static_cast<const std::byte*>(address));
    if (bytes > room) refuse(fmt::format("has {} bytes, and {} are asked for", room, bytes));
  }

  /// Returns the device's ordinal, or nothing for host memory.
  std::optional<int> device() const {
    return block_ && block_->device != Block::pinned ? std::optional(block_->device) : std::nullopt;
  }

  std::optional<sdk::Heap::Access> open() const {
    if (!block_) return {};
    require(!block_->is_freed, "memory was freed before the work queued on it was done",
            Failure::driver);
    return std::optional<sdk::Heap::Access>(std::in_place, block_->heap, block_->start);
  }

 private:
  std::shared_ptr<Block> block_;
};

cnrtMemTransDir_t direction_between(const Side& to, const Side& from) {
  if (!from.device()) return to.device() ? cnrtMemcpyHostToDev : cnrtMemcpyHostToHost;
  if (!to.device()) return cnrtMemcpyDevToHost;
  return to.device() == from.device() ? cnrtMemcpyDevToDev : cnrtMemcpyPeerToPeer;
}

void require_direction(cnrtMemTransDir_t given, cnrtMemTransDir_t actual) {
  constexpr std::array names{"from the host to a device", "within a device",
                             "from a device to the host", "within the host", "between devices"};
  require(static_cast<unsigned>(given) <= cnrtMemcpyNoDirection, "there is no such direction",
          Failure::bad_direction);
  if (given == actual || given == cnrtMemcpyNoDirection) return;
  throw Refusal{
      Failure::bad_argument,
      fmt::format("the direction says {}, and the pointers lead {}", names[given], names[actual])};
}

std::size_t extent(const Copy& copy, std::size_t pitch) {
  std::size_t bytes = 0;
  require(pitch >= copy.width, "a pitch is less than the width");
  require(!__builtin_mul_overflow(copy.height - 1, pitch, &bytes) && bytes <= ~copy.width,
          "the size overflows");
  return bytes + copy.width;
}

check::Transfer transfer_of(const Copy& copy) {
  using Place = check::Transfer::Side;
  const auto place = [&](cnrtMemTransDir_t host_direction) {
    if (static_cast<unsigned>(copy.direction) >= cnrtMemcpyNoDirection) return Place::either;
    return copy.direction == host_direction || copy.direction == cnrtMemcpyHostToHost
               ? Place::host
               : Place::device;
  };
  return {{copy.to, copy.to_pitch, 0, place(cnrtMemcpyDevToHost)},
          {{copy.from, copy.from_pitch, 0, place(cnrtMemcpyHostToDev)}},
          copy.width,
          copy.height};
}

/// Returns the work that `make` plans. In a checked build, it also tells the checker of any
/// refusal, and of the copy once that is done.
Work checked(const check::Transfer& transfer, const std::function<Work()>& make) {
  if (!checker()) return make();
  const char* const function = present_function();
  require(checker()->vet(transfer, function) == check::Verdict::fine, "the checker says why");
  try {
    return [work = make(), transfer, function] {
      work();
      checker()->copied(transfer, function);
    };
  } catch (const Refusal& refusal) {
    checker()->report(
        {check::Kind::bad_copy, {}, fmt::format("{} copies nothing: {}", function, refusal.reason)},
        function);
    throw;
  }
}

Work plan_rows(const Copy& copy) {
  const Side to("destination", copy.to, extent(copy, copy.to_pitch));
  const Side from("source", copy.from, extent(copy, copy.from_pitch));
  require_direction(copy.direction, direction_between(to, from));
  return [copy, to, from] {
    const auto open_to = to.open();
    const auto open_from = from.open();
    for (std::size_t row = 0; row < copy.height; ++row) {
      std::memmove(static_cast<std::byte*>(copy.to) + row * copy.to_pitch,
                   static_cast<const std::byte*>(copy.from) + row * copy.from_pitch, copy.width);
    }
  };
}

Work plan_bytes(void* to, int byte, std::size_t bytes) {
  const Side side("destination", to, bytes);
  require(side.device().has_value(), "the destination is not device memory");
  return [=] {
    const auto open = side.open();
    std::memset(to, byte, bytes);
  };
}

}  // namespace

Work plan(const Copy& copy) {
  if (copy.width == 0) return [] {};
  return checked(transfer_of(copy), [&] { return plan_rows(copy); });
}

Work plan_fill(void* to, int byte, std::size_t bytes) {
  if (bytes == 0) return [] {};
  return checked({{.start = to, .side = check::Transfer::Side::device}, {}, bytes},
                 [&] { return plan_bytes(to, byte, bytes); });
}

void queue_copy(cnrtQueue_t queue, const Copy& copy) {
  require(copy.direction != cnrtMemcpyHostToHost, "a copy within the host cannot be queued");
  require(!is_mlu220(), "an MLU220 cannot queue a copy: use cnrtMemcpy", Failure::driver);
  submit(queue, plan(copy));
}

void run_now(const Work& work) {
  finish_queue(nullptr);
  work();
}

}  // namespace ferry::cnrt
