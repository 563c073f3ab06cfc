// cuRAND's generators of 32 random bits, with the same seeding and state sizes as NVIDIA's.
#pragma once

#include <ferry_sim/vectors.h>

// Each of these advances a generator by `count` * 2^`shift` steps.
extern "C" FERRY_SIM_BOTH void ferry_jump_xorwow(unsigned* five_words, unsigned long long count,
                                                 unsigned shift);
extern "C" FERRY_SIM_BOTH void ferry_jump_mrg(unsigned* six_words, unsigned long long count,
                                              unsigned shift);

// Normal numbers are made in pairs, and the second is kept as a spare. Each flag says whether there
// is a spare, and whether it is normal or log-normal.
#define FERRY_SIM_SPARE_NORMALS              \
  int boxmuller_flag, boxmuller_flag_double; \
  float boxmuller_extra;                     \
  double boxmuller_extra_double

/// Marsaglia, "Xorshift RNGs", 2003.
typedef struct curandStateXORWOW {
  unsigned d, v[5];
  FERRY_SIM_SPARE_NORMALS;
} curandStateXORWOW_t, curandState, curandState_t;

/// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011.
typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  ///< How much of the output has been taken.
  FERRY_SIM_SPARE_NORMALS;
} curandStatePhilox4_32_10_t;

/// L'Ecuyer, "Good parameters and implementations for combined multiple recursive random number
/// generators", 1999.
typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  FERRY_SIM_SPARE_NORMALS;
} curandStateMRG32k3a_t;

namespace ferry_sim {

constexpr unsigned weyl_step = 362437;
constexpr long long mrg_modulus_1 = 4294967087;
constexpr long long mrg_modulus_2 = 4294944443;

FERRY_SIM_BOTH inline void step_xorshift(unsigned* v) {
  const unsigned oldest = v[0] ^ v[0] >> 2;
  for (int i = 0; i < 4; ++i) v[i] = v[i + 1];
  v[4] ^= v[4] << 4 ^ oldest ^ oldest << 1;
}

/// Returns a number from 1 to the first modulus.
FERRY_SIM_BOTH inline unsigned step_mrg(unsigned* first, unsigned* second) {
  const auto push = [](unsigned* words, long long next) {
    words[0] = words[1];
    words[1] = words[2];
    return words[2] = static_cast<unsigned>(next);
  };
  const long long a =
      push(first, (1403580LL * first[1] + 810728 * (mrg_modulus_1 - first[0])) % mrg_modulus_1);
  const long long b =
      push(second, (527612LL * second[2] + 1370589 * (mrg_modulus_2 - second[0])) % mrg_modulus_2);
  return static_cast<unsigned>(a > b ? a - b : a - b + mrg_modulus_1);
}

// The checker cannot see the accesses of the ferry_jump functions, so they work on a copy of the
// state.

FERRY_SIM_BOTH inline void jump(curandState* state, unsigned long long count, unsigned shift) {
  unsigned words[5];
  for (int i = 0; i < 5; ++i) words[i] = state->v[i];
  ferry_jump_xorwow(words, count, shift);
  for (int i = 0; i < 5; ++i) state->v[i] = words[i];
  if (shift == 0) state->d += weyl_step * static_cast<unsigned>(count);
}

FERRY_SIM_BOTH inline void jump(curandStateMRG32k3a* state, unsigned long long count,
                                unsigned shift) {
  unsigned words[] = {state->s1[0], state->s1[1], state->s1[2],
                      state->s2[0], state->s2[1], state->s2[2]};
  ferry_jump_mrg(words, count, shift);
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = words[i];
    state->s2[i] = words[i + 3];
  }
}

FERRY_SIM_BOTH inline unsigned low_word(unsigned long long bits) {
  return static_cast<unsigned>(bits);
}
FERRY_SIM_BOTH inline unsigned high_word(unsigned long long bits) { return low_word(bits >> 32); }

}  // namespace ferry_sim

FERRY_SIM_BOTH inline uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  using namespace ferry_sim;
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    const unsigned long long a = 0xd2511f53ULL * counter.x;
    const unsigned long long b = 0xcd9e8d57ULL * counter.z;
    counter = {high_word(b) ^ counter.y ^ key.x, low_word(b), high_word(a) ^ counter.w ^ key.y,
               low_word(a)};
  }
  return counter;
}

namespace ferry_sim {

/// Adds to the counter of 128 bits, whose high half is the subsequence.
FERRY_SIM_BOTH inline void count_on(curandStatePhilox4_32_10* state, unsigned long long low,
                                    unsigned long long high) {
  const uint4 old = state->ctr;
  const unsigned long long sum = low + (1ULL * old.y << 32 | old.x);
  high += (1ULL * old.w << 32 | old.z) + (sum < low ? 1 : 0);
  state->ctr = {low_word(sum), high_word(sum), low_word(high), high_word(high)};
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

FERRY_SIM_BOTH inline unsigned word_of(uint4 words, unsigned index) {
  return index == 0 ? words.x : index == 1 ? words.y : index == 2 ? words.z : words.w;
}

}  // namespace ferry_sim

FERRY_SIM_BOTH inline void skipahead(unsigned long long count, curandState* state) {
  ferry_sim::jump(state, count, 0);
}
FERRY_SIM_BOTH inline void skipahead_sequence(unsigned long long count, curandState* state) {
  ferry_sim::jump(state, count, 67);
}

FERRY_SIM_BOTH inline void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandState* state) {
  const unsigned a = (ferry_sim::low_word(seed) ^ 0xaad26b49) * 1099087573U;
  const unsigned b = (ferry_sim::high_word(seed) ^ 0xf7dcefdd) * 2591861531U;
  *state = {6615241 + a + b,
            {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a},
            0,
            0,
            0,
            0};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}

FERRY_SIM_BOTH inline unsigned curand(curandState* state) {
  ferry_sim::step_xorshift(state->v);
  return state->v[4] + (state->d += ferry_sim::weyl_step);
}

FERRY_SIM_BOTH inline void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned taken = state->STATE + static_cast<unsigned>(count % 4);
  state->STATE = taken % 4;
  ferry_sim::count_on(state, count / 4 + taken / 4, 0);
}
FERRY_SIM_BOTH inline void skipahead_sequence(unsigned long long count,
                                              curandStatePhilox4_32_10* state) {
  ferry_sim::count_on(state, 0, count);
}

FERRY_SIM_BOTH inline void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandStatePhilox4_32_10* state) {
  *state = {{},
            {},
            {ferry_sim::low_word(seed), ferry_sim::high_word(seed)},
            static_cast<unsigned>(offset % 4),
            0,
            0,
            0,
            0};
  ferry_sim::count_on(state, offset / 4, subsequence);
}

FERRY_SIM_BOTH inline unsigned curand(curandStatePhilox4_32_10* state) {
  const unsigned bits = ferry_sim::word_of(state->output, state->STATE);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0) ferry_sim::count_on(state, 1, 0);
  return bits;
}

FERRY_SIM_BOTH inline uint4 curand4(curandStatePhilox4_32_10* state) {
  const uint4 old = state->output;
  ferry_sim::count_on(state, 1, 0);
  const auto next = [&](unsigned i) {
    i += state->STATE;
    return i < 4 ? ferry_sim::word_of(old, i) : ferry_sim::word_of(state->output, i - 4);
  };
  return {next(0), next(1), next(2), next(3)};
}

FERRY_SIM_BOTH inline void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
  ferry_sim::jump(state, count, 0);
}
FERRY_SIM_BOTH inline void skipahead_subsequence(unsigned long long count,
                                                 curandStateMRG32k3a* state) {
  ferry_sim::jump(state, count, 76);
}
FERRY_SIM_BOTH inline void skipahead_sequence(unsigned long long count,
                                              curandStateMRG32k3a* state) {
  ferry_sim::jump(state, count, 127);
}

FERRY_SIM_BOTH inline void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandStateMRG32k3a* state) {
  using namespace ferry_sim;
  const auto start = [&](bool is_from_low, long long modulus) {
    const long long factor =
        is_from_low ? low_word(seed) ^ 0x55555555 : high_word(seed) ^ 0xaaaaaaaa;
    return static_cast<unsigned>(12345 * (seed == 0 ? 1 : factor) % modulus);
  };
  *state = {{}, {}, 0, 0, 0, 0};
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = start(i != 1, mrg_modulus_1);
    state->s2[i] = start(i == 1, mrg_modulus_2);
  }
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}

FERRY_SIM_BOTH inline unsigned curand(curandStateMRG32k3a* state) {
  return static_cast<unsigned>(ferry_sim::step_mrg(state->s1, state->s2) * 1.000000048662);
}
