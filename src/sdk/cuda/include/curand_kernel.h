// Ferry's stand-in for cuRAND in kernels: its distributions, each of which takes as many bits from
// a generator as cuRAND's own does. The host may call them too.
#pragma once

#include <curand.h>
#include <ferry_sim/generators.h>
#include <math.h>

#include <type_traits>

#define CURAND_2POW32_INV 2.3283064e-10F
#define CURAND_2POW32_INV_DOUBLE 2.3283064365386963e-10
#define CURAND_2PI 6.2831855F

namespace ferry_sim {

using Philox = curandStatePhilox4_32_10;
/// Excludes MRG32k3a, which has its own overloads, and the classes derived from it, which must get
/// those too.
template <class State>
using UnlessMrg =
    typename std::enable_if<!std::is_base_of<curandStateMRG32k3a, State>::value>::type;

constexpr double per_word = 1.0 / 4294967296;
constexpr float full_turn = 6.2831855F;

// These two return a number in (0, 1].
FERRY_SIM_BOTH inline float to_uniform(unsigned bits) {
  return (static_cast<float>(bits) + 0.5F) * static_cast<float>(per_word);
}
FERRY_SIM_BOTH inline double to_uniform(unsigned low, unsigned high) {
  return (static_cast<double>(low ^ 1ULL * high << 21) + 0.5) * (per_word / (1 << 21));
}

template <class Pair, class Scalar>
FERRY_SIM_BOTH Pair box_muller(Scalar uniform, Scalar angle) {
  const Scalar radius = sqrt(-2 * log(uniform));
  return {radius * sin(angle), radius * cos(angle)};
}

FERRY_SIM_BOTH inline float2 to_normal(unsigned first, unsigned second) {
  const float step = static_cast<float>(per_word) * full_turn;
  return box_muller<float2>(to_uniform(first), fmaf(static_cast<float>(second), step, step / 2));
}
FERRY_SIM_BOTH inline double2 to_normal(uint4 bits) {
  return box_muller<double2>(to_uniform(bits.x, bits.y), 2 * M_PI * to_uniform(bits.z, bits.w));
}

template <class Pair, class Scalar>
FERRY_SIM_BOTH Pair to_log_normal(Pair normal, Scalar mean, Scalar deviation) {
  return {exp(mean + deviation * normal.x), exp(mean + deviation * normal.y)};
}

enum Spare { no_spare, spare_normal, spare_log_normal };

/// Returns the spare number if it is of this kind. Otherwise it draws a new pair, returns the first
/// and keeps the second as the spare.
template <class Scalar, class Draw>
FERRY_SIM_BOTH Scalar one_of_pair(Spare kind, int& flag, Scalar& spare, Draw draw) {
  flag = flag == kind ? no_spare : kind;
  if (flag == no_spare) return spare;
  const auto pair = draw();
  spare = pair.y;
  return pair.x;
}

}  // namespace ferry_sim

/// Programs that have their own bits call this, though it is not in cuRAND's manual.
FERRY_SIM_BOTH inline float _curand_uniform(unsigned bits) { return ferry_sim::to_uniform(bits); }

template <class State, class = ferry_sim::UnlessMrg<State>>
FERRY_SIM_BOTH float curand_uniform(State* state) {
  return ferry_sim::to_uniform(curand(state));
}

FERRY_SIM_BOTH inline double curand_uniform_double(curandState* state) {
  const unsigned low = curand(state);
  return ferry_sim::to_uniform(low, curand(state));
}
FERRY_SIM_BOTH inline double curand_uniform_double(ferry_sim::Philox* state) {
  return (curand(state) + 1.0) * ferry_sim::per_word;
}
FERRY_SIM_BOTH inline double curand_uniform_double(curandStateMRG32k3a* state) {
  return ferry_sim::step_mrg(state->s1, state->s2) * (1.0 / ferry_sim::mrg_modulus_1);
}
FERRY_SIM_BOTH inline float curand_uniform(curandStateMRG32k3a* state) {
  return static_cast<float>(curand_uniform_double(state));
}

template <class State, class = ferry_sim::UnlessMrg<State>>
FERRY_SIM_BOTH float2 curand_normal2(State* state) {
  const unsigned first = curand(state);
  return ferry_sim::to_normal(first, curand(state));
}
FERRY_SIM_BOTH inline float2 curand_normal2(curandStateMRG32k3a* state) {
  const float first = curand_uniform(state);
  return ferry_sim::box_muller<float2>(first, ferry_sim::full_turn * curand_uniform(state));
}

template <class State, class = ferry_sim::UnlessMrg<State>>
FERRY_SIM_BOTH double2 curand_normal2_double(State* state) {
  return ferry_sim::to_normal(uint4{curand(state), curand(state), curand(state), curand(state)});
}
FERRY_SIM_BOTH inline double2 curand_normal2_double(curandStateMRG32k3a* state) {
  const double first = curand_uniform_double(state);
  return ferry_sim::box_muller<double2>(first, 2 * M_PI * curand_uniform_double(state));
}

// The rest of the normal and log-normal functions, for one precision.
#define FERRY_SIM_NORMALS(Scalar, ending)                                                        \
  template <class State>                                                                         \
  FERRY_SIM_BOTH Scalar curand_normal##ending(State* state) {                                    \
    return ferry_sim::one_of_pair(ferry_sim::spare_normal, state->boxmuller_flag##ending,        \
                                  state->boxmuller_extra##ending,                                \
                                  [&] { return curand_normal2##ending(state); });                \
  }                                                                                              \
  template <class State>                                                                         \
  FERRY_SIM_BOTH Scalar##2 curand_log_normal2##ending(State* state, Scalar mean,                 \
                                                      Scalar deviation) {                        \
    return ferry_sim::to_log_normal(curand_normal2##ending(state), mean, deviation);             \
  }                                                                                              \
  template <class State>                                                                         \
  FERRY_SIM_BOTH Scalar curand_log_normal##ending(State* state, Scalar mean, Scalar deviation) { \
    return ferry_sim::one_of_pair(ferry_sim::spare_log_normal, state->boxmuller_flag##ending,    \
                                  state->boxmuller_extra##ending, [&] {                          \
                                    return curand_log_normal2##ending(state, mean, deviation);   \
                                  });                                                            \
  }                                                                                              \
  FERRY_SIM_BOTH inline Scalar##4 curand_normal4##ending(ferry_sim::Philox* state) {             \
    const Scalar##2 first = curand_normal2##ending(state);                                       \
    const Scalar##2 second = curand_normal2##ending(state);                                      \
    return {first.x, first.y, second.x, second.y};                                               \
  }                                                                                              \
  FERRY_SIM_BOTH inline Scalar##4 curand_log_normal4##ending(ferry_sim::Philox* state,           \
                                                             Scalar mean, Scalar deviation) {    \
    const Scalar##2 first = curand_log_normal2##ending(state, mean, deviation);                  \
    const Scalar##2 second = curand_log_normal2##ending(state, mean, deviation);                 \
    return {first.x, first.y, second.x, second.y};                                               \
  }
FERRY_SIM_NORMALS(float, )
FERRY_SIM_NORMALS(double, _double)

FERRY_SIM_BOTH inline float4 curand_uniform4(ferry_sim::Philox* state) {
  using ferry_sim::to_uniform;
  const uint4 bits = curand4(state);
  return {to_uniform(bits.x), to_uniform(bits.y), to_uniform(bits.z), to_uniform(bits.w)};
}
FERRY_SIM_BOTH inline double2 curand_uniform2_double(ferry_sim::Philox* state) {
  const uint4 bits = curand4(state);
  return {ferry_sim::to_uniform(bits.x, bits.y), ferry_sim::to_uniform(bits.z, bits.w)};
}
FERRY_SIM_BOTH inline double4 curand_uniform4_double(ferry_sim::Philox* state) {
  const double2 first = curand_uniform2_double(state);
  const double2 second = curand_uniform2_double(state);
  return {first.x, first.y, second.x, second.y};
}

namespace ferry_sim {

/// Knuth's way: counts how many uniform numbers it takes for their product to fall to e^-mean.
template <class State>
FERRY_SIM_BOTH unsigned poisson_by_product(State* state, float mean) {
  unsigned count = 0;
  float product = expf(mean) * curand_uniform(state);
  for (; product > 1; ++count) product *= curand_uniform(state);
  return count;
}

/// Rejection sampling from a squared logistic curve that is close to the cumulative distribution.
/// The curve's slope and centre have to be cuRAND's, or different draws would be rejected.
template <class State>
FERRY_SIM_BOTH unsigned poisson_by_rejection(State* state, float mean) {
  const float slope = 1.4324803F / sqrtf(mean - 0.12400979F) + 0.00025361075F;
  const float shift = 0.21096735F / sqrtf(mean - 1.9738116F) + 0.94201734F;
  const auto curve = [&](float count) {
    const float root = 1 + expf(slope * (mean - count) - shift);
    return 1 / (root * root);
  };
  for (;;) {
    const float count = floorf(mean - (shift + logf(1 / sqrtf(curand_uniform(state)) - 1)) / slope);
    const float ceiling = 1.3F * (curve(count + 1) - curve(count));
    const float chance = expf(count * logf(mean) - mean - static_cast<float>(lgamma(count + 1.0)));
    if (curand_uniform(state) * ceiling < chance && ceiling >= 1e-20F)
      return static_cast<unsigned>(count);
  }
}

}  // namespace ferry_sim

template <class State>
FERRY_SIM_BOTH unsigned curand_poisson(State* state, double mean) {
  if (mean > 4000)
    return static_cast<unsigned>(round(sqrt(mean) * curand_normal_double(state) + mean));
  return mean < 64 ? ferry_sim::poisson_by_product(state, static_cast<float>(mean))
                   : ferry_sim::poisson_by_rejection(state, static_cast<float>(mean));
}
