#include "sim/executor.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <random>

#include "backends/cpu/program.hpp"
#include "core/arithmetic.hpp"
#include "sim/heap.hpp"
#include "sim/observer.hpp"
#include "support/expect.hpp"

namespace ferry::sim {
namespace {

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

/// Writes down what it sees, with only those accesses that fall on `watched`.
struct Witness : Machine, Observer {
  Observer* observer() override { return this; }

  void launch_began(const Launch& launch) override { seen += name_of(*launch.kernel) + ":"; }
  void launch_ended(const Launch&) override { seen += " end"; }
  void block_began(ferry_sim::Index block) override { seen += fmt::format(" {}[", block.x); }
  void block_ended(ferry_sim::Index) override { seen += "]"; }
  void accessed(Actor actor, const ferry_sim::Access& access) override {
    if (access.address == &watched)
      seen += fmt::format("{}{} ", "rwa"[static_cast<int>(access.kind)], actor.thread);
  }
  void fenced(Actor actor, ferry_sim::Scope) override { seen += fmt::format("f{} ", actor.thread); }
  void barrier_passed(ferry_sim::Index, std::span<const Arrival> arrivals) override {
    seen += fmt::format("barrier{}{} ", arrivals.size(),
                        arrivals.front().code == arrivals.back().code ? "" : "!");
  }
  void warp_synced(ferry_sim::Index, unsigned, Lanes lanes, bool is_complete) override {
    seen += fmt::format("warp{:b}{} ", lanes, is_complete ? "" : "!");
  }

  int watched = 0;
  std::string seen;
};

TEST(Executor, TellsAnObserverAllInOrder) {
  namespace cpu = backend::cpu;
  const backend::Binary binary = cpu::compile({"watched.cu", R"(
      __global__ void k(size_t address) {
        int* const at = (int*)address;
        if (threadIdx.x == 3) return;
        if (threadIdx.x == 1) *at = 1;
        __syncthreads();
        if (threadIdx.x == 2) { atomicAdd(at, *(volatile int*)at); __threadfence(); }
        if (threadIdx.x < 2) __syncwarp(blockIdx.x == 0 ? 3 : 7);
        __syncthreads();
      })"});
  const auto module = cpu::load_module(binary.code);
  Witness witness;
  const void* const address = &witness.watched;
  const std::array arguments{
      backend::Binding{backend::Parameter::Role::value, &address, {nullptr, 0, sizeof address}}};
  EXPECT_FALSE(cpu::run(*module->find(binary.kernels[0].symbol), {2, 4}, arguments, witness));
  EXPECT_EQ(
      witness.seen,
      "k: 0[w1 barrier3 warp11 r2 a2 f2 barrier3 ] 1[w1 barrier3 r2 a2 f2 warp11! barrier3 ] end");
  EXPECT_EQ(witness.watched, 2);
}

}  // namespace
}  // namespace ferry::sim
