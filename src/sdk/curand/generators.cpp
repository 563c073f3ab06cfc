// cuRAND's functions for the host.
#include <fmt/core.h>

#include <array>

#include "sdk/cuda/runtime/handles.hpp"
#include "sdk/cuda/runtime/routines.hpp"
#include "sdk/cuda/runtime/unsupported.hpp"
#include "sdk/curand/sequence.hpp"

struct curandGenerator_st {
  curandRngType_t type;
  bool is_on_host;
  cudaStream_t stream = nullptr;
  unsigned long long seed = 0;
  unsigned long long offset = 0;        ///< Advances as numbers are drawn.
  unsigned long long first_offset = 0;  ///< The offset at which the sequence began.
  /// Null until it is needed. Queued work keeps the sequence that it was queued with.
  std::shared_ptr<ferry::random::Sequence> sequence{};
};

namespace ferry::random {
namespace {

using Generator = curandGenerator_st;
using Generators = cudart::Handles<Generator>;

curandStatus_t change(curandGenerator_t handle, const std::function<void(Generator&)>& how) {
  try {
    Generators::with(handle, how);
    return CURAND_STATUS_SUCCESS;
  } catch (const cudart::Refusal&) {
    return CURAND_STATUS_NOT_INITIALIZED;
  }
}

curandStatus_t create(curandGenerator_t* handle, curandRngType_t type, bool is_on_host) {
  if (type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937 ||
      (type >= CURAND_RNG_QUASI_DEFAULT && type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64))
    cudart::refuse_call("Mersenne Twisters and Sobol sequences", "curandCreateGenerator");
  if (type == CURAND_RNG_PSEUDO_DEFAULT) type = CURAND_RNG_PSEUDO_XORWOW;
  if (type != CURAND_RNG_PSEUDO_XORWOW && type != CURAND_RNG_PSEUDO_MRG32K3A &&
      type != CURAND_RNG_PSEUDO_PHILOX4_32_10)
    return CURAND_STATUS_TYPE_ERROR;
  if (!handle) return CURAND_STATUS_NOT_INITIALIZED;
  *handle = Generators::create({type, is_on_host});
  return CURAND_STATUS_SUCCESS;
}

void seed(Generator& generator) {
  if (generator.sequence) return;
  generator.first_offset = generator.offset;
  const auto start = [&]<class Kind>(std::in_place_type_t<Kind> kind) {
    generator.sequence = std::make_shared<Sequence>(kind, generator.seed, generator.offset);
  };
  switch (generator.type) {
    case CURAND_RNG_PSEUDO_XORWOW: return start(std::in_place_type<XorwowSequence>);
    case CURAND_RNG_PSEUDO_MRG32K3A: return start(std::in_place_type<MrgSequence>);
    default: return start(std::in_place_type<PhiloxSequence>);
  }
}

template <class T, class Draw>
curandStatus_t generate(const char* function, curandGenerator_t handle, T* out, std::size_t count,
                        Draw draw) {
  constexpr std::size_t at_a_time = std::tuple_size_v<std::invoke_result_t<Draw, curandState*>>;
  Generator generator{};
  bool is_odd = false;
  const curandStatus_t status = change(handle, [&](Generator& own) {
    const std::size_t step = own.type == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? 1 : at_a_time;
    is_odd = count % step != 0;
    seed(own);
    generator = own;
    if (!is_odd) own.offset += count / step;
  });
  if (status != CURAND_STATUS_SUCCESS) {
    cudart::report_bad_call(function, "its generator was never created, or has been destroyed");
    return status;
  }
  if (is_odd) {
    cudart::report_bad_call(
        function, fmt::format("the count is {}, and has to be even", count),
        "Normal numbers are made in pairs. Round the count and the allocation up.");
    return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  }
  const auto fill = [=] {
    std::visit(
        [&](auto& sequence) { sequence.fill(std::span(out, count), generator.offset, draw); },
        *generator.sequence);
  };
  if (generator.is_on_host) {
    try {
      cudart::require_on_host(
          function, "its output", out,
          "For the device's memory, make the generator with curandCreateGenerator.");
    } catch (const cudart::Refusal&) {
      return CURAND_STATUS_LAUNCH_FAILURE;
    }
    fill();
    return CURAND_STATUS_SUCCESS;
  }
  if (cudart::sticky_error() != cudaSuccess) return CURAND_STATUS_PREEXISTING_FAILURE;
  constexpr std::string_view type = std::is_integral_v<T> ? "unsigned int"
                                    : sizeof(T) == 4      ? "float"
                                                          : "double";
  const cudaError_t error = cudart::call([&] {
    cudart::enqueue_routine(generator.stream, function, [=](const cudart::Operands& operands) {
      // XORWOW's kernel stores a pair at once.
      if (generator.type == CURAND_RNG_PSEUDO_XORWOW && at_a_time == 2 &&
          reinterpret_cast<std::uintptr_t>(out) % (2 * sizeof(T)) != 0)
        operands.use({"the output", out, {"pairs", 2 * sizeof(T)}, 1, count / 2, 1, true});
      operands.use({.name = "the output",
                    .start = out,
                    .type = {type, sizeof(T)},
                    .rows = 1,
                    .columns = count,
                    .stride = 1,
                    .is_vector = true,
                    .use = check::RoutineOperand::Use::write});
      fill();
    });
  });
  return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
}

/// In a kernel, Philox makes a double from only 32 bits. The host API uses 53, as XORWOW does.
template <class State>
double precise_uniform(State* state) {
  if constexpr (std::is_same_v<State, curandStateMRG32k3a>) return curand_uniform_double(state);
  const unsigned low = curand(state);
  return ferry_sim::to_uniform(low, curand(state));
}

template <class Real>
auto normals(Real mean, Real deviation, bool is_log) {
  return [=](auto* state) {
    const auto shape = [&](auto pair) {
      std::array<Real, 2> both{pair.x, pair.y};
      for (Real& each : both)
        each = is_log ? std::exp(std::fma(deviation, each, mean)) : std::fma(deviation, each, mean);
      return both;
    };
    if constexpr (std::is_same_v<Real, float>)
      return shape(curand_normal2(state));
    else
      return shape(curand_normal2_double(state));
  };
}

}  // namespace
}  // namespace ferry::random

using namespace ferry::random;

curandStatus_t curandGetVersion(int* version) {
  if (!version) return CURAND_STATUS_OUT_OF_RANGE;
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, false);
}
curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  const curandStatus_t status = change(generator, [](Generator&) {});
  if (status == CURAND_STATUS_SUCCESS) Generators::destroy(generator);
  return status;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return change(generator, [&](Generator& own) { own.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  return change(generator, [&](Generator& own) {
    if (std::exchange(own.seed, seed) == seed) return;
    // A new seed continues at the old one's offset. For Philox, cuRAND counts the progress in
    // groups of four numbers.
    if (own.sequence && own.type == CURAND_RNG_PSEUDO_PHILOX4_32_10)
      own.offset = own.first_offset + (own.offset / 4 - own.first_offset / 4);
    own.sequence = nullptr;
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return change(generator, [&](Generator& own) {
    own.offset = offset;
    own.sequence = nullptr;
  });
}

/// The "best" and "dynamic" orderings may differ between GPUs, so the default ordering serves for
/// both.
curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  if (ordering < CURAND_ORDERING_PSEUDO_BEST || ordering > CURAND_ORDERING_PSEUDO_DYNAMIC)
    return CURAND_STATUS_OUT_OF_RANGE;
  return change(generator, [&](const Generator& own) {
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED ||
        (ordering == CURAND_ORDERING_PSEUDO_LEGACY && own.type != CURAND_RNG_PSEUDO_XORWOW))
      ferry::cudart::refuse_call("this ordering of random numbers", "curandSetGeneratorOrdering");
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) { return change(generator, seed); }

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
  return generate(__func__, generator, out, count,
                  [](auto* state) { return std::array{curand(state)}; });
}

/// Only Sobol sequences, which Ferry lacks, produce 64-bit numbers.
curandStatus_t curandGenerateLongLong(curandGenerator_t, unsigned long long*, size_t) {
  return CURAND_STATUS_TYPE_ERROR;
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
  return generate(__func__, generator, out, count,
                  [](auto* state) { return std::array{curand_uniform(state)}; });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t count) {
  return generate(__func__, generator, out, count,
                  [](auto* state) { return std::array{precise_uniform(state)}; });
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out, size_t count,
                                    float mean, float deviation) {
  return generate(__func__, generator, out, count, normals(mean, deviation, false));
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                          double mean, double deviation) {
  return generate(__func__, generator, out, count, normals(mean, deviation, false));
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out, size_t count,
                                       float mean, float deviation) {
  return generate(__func__, generator, out, count, normals(mean, deviation, true));
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                             double mean, double deviation) {
  return generate(__func__, generator, out, count, normals(mean, deviation, true));
}
