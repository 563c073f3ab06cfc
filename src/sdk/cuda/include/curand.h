// Ferry's stand-in for cuRAND's generators that the host calls.
#pragma once

#include <cuda_runtime.h>

// Programs test this macro to learn whether cuRAND's header has been included.
#define CURAND_H_
#define CURAND_VERSION 10400

FERRY_SIM_ENUM(curandStatus, CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100,
               CURAND_STATUS_NOT_INITIALIZED, CURAND_STATUS_ALLOCATION_FAILED,
               CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
               CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
               CURAND_STATUS_LAUNCH_FAILURE = 201, CURAND_STATUS_PREEXISTING_FAILURE,
               CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH,
               CURAND_STATUS_INTERNAL_ERROR = 999);
FERRY_SIM_ENUM(curandRngType, CURAND_RNG_TEST, CURAND_RNG_PSEUDO_DEFAULT = 100,
               CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121,
               CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_MT19937,
               CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161, CURAND_RNG_QUASI_DEFAULT = 200,
               CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
               CURAND_RNG_QUASI_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64);
FERRY_SIM_ENUM(curandOrdering, CURAND_ORDERING_PSEUDO_BEST = 100, CURAND_ORDERING_PSEUDO_DEFAULT,
               CURAND_ORDERING_PSEUDO_SEEDED, CURAND_ORDERING_PSEUDO_LEGACY,
               CURAND_ORDERING_PSEUDO_DYNAMIC, CURAND_ORDERING_QUASI_DEFAULT = 201);
typedef curandStatus curandStatus_t;
typedef curandRngType curandRngType_t;
typedef curandOrdering curandOrdering_t;
FERRY_SIM_HANDLE(curandGenerator_st, curandGenerator_t);

#define FERRY_SIM_RANDOM(name, ...) FERRY_SIM_LIBRARY_API(curandStatus_t, curand##name, __VA_ARGS__)

FERRY_SIM_RANDOM(GetVersion, int* version);
FERRY_SIM_RANDOM(CreateGenerator, curandGenerator_t* generator, curandRngType_t type);
FERRY_SIM_RANDOM(CreateGeneratorHost, curandGenerator_t* generator, curandRngType_t type);
FERRY_SIM_RANDOM(DestroyGenerator, curandGenerator_t generator);
FERRY_SIM_RANDOM(SetStream, curandGenerator_t generator, cudaStream_t stream);
FERRY_SIM_RANDOM(SetPseudoRandomGeneratorSeed, curandGenerator_t generator,
                 unsigned long long seed);
FERRY_SIM_RANDOM(SetGeneratorOffset, curandGenerator_t generator, unsigned long long offset);
FERRY_SIM_RANDOM(SetGeneratorOrdering, curandGenerator_t generator, curandOrdering_t ordering);
FERRY_SIM_RANDOM(GenerateSeeds, curandGenerator_t generator);
FERRY_SIM_RANDOM(Generate, curandGenerator_t generator, unsigned* out, size_t count);
FERRY_SIM_RANDOM(GenerateLongLong, curandGenerator_t generator, unsigned long long* out,
                 size_t count);
#define FERRY_SIM_DISTRIBUTIONS(Real, ending)                                                      \
  FERRY_SIM_RANDOM(GenerateUniform##ending, curandGenerator_t generator, Real* out, size_t count); \
  FERRY_SIM_RANDOM(GenerateNormal##ending, curandGenerator_t generator, Real* out, size_t count,   \
                   Real mean, Real deviation);                                                     \
  FERRY_SIM_RANDOM(GenerateLogNormal##ending, curandGenerator_t generator, Real* out,              \
                   size_t count, Real mean, Real deviation)
FERRY_SIM_DISTRIBUTIONS(float, );
FERRY_SIM_DISTRIBUTIONS(double, Double);

// As with lacking.h, a run that calls one of these ends there.
FERRY_SIM_LACKS(curandStatus_t, "this function of cuRAND", curandGeneratePoisson)
FERRY_SIM_LACKS(curandStatus_t, "this function of cuRAND", curandSetQuasiRandomGeneratorDimensions)
