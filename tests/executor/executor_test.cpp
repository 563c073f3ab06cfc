#include "executor/executor.hpp"

#include <unistd.h>

#include <array>
#include <cstring>
#include <random>

#include "core/arithmetic.hpp"
#include "sdk/simulator/heap.hpp"
#include "support/expect.hpp"

namespace ferry::executor {
namespace {

using sdk::Heap;

/// The system says whether this thread may read there, and raises no signal.
bool is_readable(const void* address) {
  std::array<int, 2> ends{};
  const bool can = pipe(ends.data()) == 0 && write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return can;
}

TEST(Heap, IsSealedOutsideAnAccess) {
  for (const Heap::Seal seal : {Heap::Seal::key, Heap::Seal::pages}) {
    Heap heap(seal);
    void* const small = heap.allocate(1);
    void* large = nullptr;
    EXPECT_FALSE(is_readable(small));
    {
      const Heap::Access to_all(heap);
      large = heap.allocate(3 * mib);
      { const Heap::Access nested(heap, small); }
      EXPECT_TRUE(is_readable(small) && is_readable(large));
    }
    EXPECT_FALSE(is_readable(small) || is_readable(large));
    const Heap::Access to_one(heap, large);
    EXPECT_TRUE(is_readable(large));
    heap.release(large, 3 * mib);
    EXPECT_FALSE(is_readable(large) || heap.holds(large));
  }
}

TEST(Heap, KeepsRandomBlocksApart) {
  Heap heap(Heap::Seal::none);
  std::mt19937 random(2026);
  std::array<std::span<unsigned char>, 200> blocks;
  for (int round = 0; round < 3000; ++round) {
    const auto slot = static_cast<unsigned char>(random() % blocks.size());
    std::span<unsigned char>& block = blocks[slot];
    ASSERT_EQ(std::ranges::count(block, slot), std::ssize(block));
    if (!block.empty()) heap.release(block.data(), block.size());
    const std::size_t bytes = 1 + random() % (std::size_t{1} << random() % 20);
    block = {static_cast<unsigned char*>(heap.allocate(bytes)), bytes};
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block.data()) % 512, 0U);
    ASSERT_TRUE(heap.holds(&block.back()));
    std::memset(block.data(), slot, bytes);
  }
  EXPECT_EQ(heap.allocate(SIZE_MAX), nullptr);
}

TEST(SchedulerLock, GoesRoundInOrder) {
  SchedulerLock scheduler_lock;
  std::string order;
  const auto take_turns = [&](char name) {
    for (int turn = 0; turn < 3; ++turn) {
      const SchedulerLock::Guard again(scheduler_lock);
      order += name;
      scheduler_lock.pass();
    }
  };
  std::vector<std::thread> threads;
  {
    const SchedulerLock::Guard guard(scheduler_lock);
    for (const char name : {'c', 'b'})
      threads.push_back(scheduler_lock.start_next([&, name] { take_turns(name); }));
    take_turns('a');
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(order, "abcabcabc");
}

}  // namespace
}  // namespace ferry::executor
