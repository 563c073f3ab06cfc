#pragma once

#include <curand_kernel.h>

#include <span>
#include <variant>
#include <vector>

// The numbers that one of the host's generators gives. On a GPU many threads make them, each from a
// subsequence of its own, and cuRAND's manual fixes the order in which they are dealt out.
namespace ferry::random {

/// `Threads` subsequences take turns, each giving one number or one pair.
template <class State, std::size_t Threads>
class TakingTurns {
 public:
  TakingTurns(unsigned long long seed, unsigned long long offset) : states_(Threads) {
    for (std::size_t i = 0; i < Threads; ++i)
      curand_init(seed, i, offset / Threads + (i < offset % Threads ? 1 : 0), &states_[i]);
  }

  /// `next` counts the turns so far. `draw` takes a state, and returns an array of one or two
  /// numbers.
  template <class T>
  void fill(std::span<T> out, unsigned long long next, const auto& draw) {
    for (auto at = out.begin(); at != out.end();) {
      for (const T number : draw(&states_[next++ % Threads])) *at++ = number;
    }
  }

 private:
  std::vector<State> states_;
};

/// 65,536 subsequences take turns, each giving four numbers. A subsequence advances only when all
/// four have been taken, so a call can finish a turn that the previous call began.
class PhiloxSequence {
 public:
  PhiloxSequence(unsigned long long seed, unsigned long long offset)
      : seed_(seed), positions_(threads, offset / 4 / threads * 4) {
    for (std::size_t i = 0; i < offset / 4 % threads; ++i) positions_[i] += 4;
  }

  /// `next` counts the numbers so far.
  template <class T>
  void fill(std::span<T> out, unsigned long long next, const auto& draw) {
    for (auto at = out.begin(); at != out.end();) {
      const unsigned long long turn = next / 4;
      curandStatePhilox4_32_10 state;
      curand_init(seed_, turn % threads, positions_[turn % threads], &state);
      for (unsigned long long place = turn * 4; place < turn * 4 + 4;) {
        for (const T number : draw(&state)) {
          if (place++ != next || at == out.end()) continue;
          *at++ = number;
          ++next;
        }
      }
      if (next / 4 != turn) positions_[turn % threads] += 4 * sizeof(T) / sizeof(unsigned);
    }
  }

 private:
  static constexpr std::size_t threads = 65536;

  unsigned long long seed_;
  std::vector<unsigned long long> positions_;  // In words of 32 bits.
};

using XorwowSequence = TakingTurns<curandStateXORWOW, 4096>;
using MrgSequence = TakingTurns<curandStateMRG32k3a, 81920>;
using Sequence = std::variant<XorwowSequence, MrgSequence, PhiloxSequence>;

}  // namespace ferry::random
