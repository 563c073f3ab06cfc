// What a device says of itself. Fields that CUDA has dropped stay, for older programs.
#pragma once

#include <stddef.h>

// X(type, field, the attribute that has the same value, its number)
#define FERRY_SIM_PROPERTIES(X)                                                               \
  X(int, maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock, 1)                                \
  X(size_t, sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock, 8)                         \
  X(size_t, totalConstMem, cudaDevAttrTotalConstantMemory, 9)                                 \
  X(int, warpSize, cudaDevAttrWarpSize, 10)                                                   \
  X(size_t, memPitch, cudaDevAttrMaxPitch, 11)                                                \
  X(int, regsPerBlock, cudaDevAttrMaxRegistersPerBlock, 12)                                   \
  X(int, clockRate, cudaDevAttrClockRate, 13)                                                 \
  X(size_t, textureAlignment, cudaDevAttrTextureAlignment, 14)                                \
  X(int, deviceOverlap, cudaDevAttrGpuOverlap, 15)                                            \
  X(int, multiProcessorCount, cudaDevAttrMultiProcessorCount, 16)                             \
  X(int, kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, 17)                          \
  X(int, integrated, cudaDevAttrIntegrated, 18)                                               \
  X(int, canMapHostMemory, cudaDevAttrCanMapHostMemory, 19)                                   \
  X(int, computeMode, cudaDevAttrComputeMode, 20)                                             \
  X(int, maxTexture1D, cudaDevAttrMaxTexture1DWidth, 21)                                      \
  X(size_t, surfaceAlignment, cudaDevAttrSurfaceAlignment, 30)                                \
  X(int, concurrentKernels, cudaDevAttrConcurrentKernels, 31)                                 \
  X(int, ECCEnabled, cudaDevAttrEccEnabled, 32)                                               \
  X(int, pciBusID, cudaDevAttrPciBusId, 33)                                                   \
  X(int, pciDeviceID, cudaDevAttrPciDeviceId, 34)                                             \
  X(int, tccDriver, cudaDevAttrTccDriver, 35)                                                 \
  X(int, memoryClockRate, cudaDevAttrMemoryClockRate, 36)                                     \
  X(int, memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth, 37)                                 \
  X(int, l2CacheSize, cudaDevAttrL2CacheSize, 38)                                             \
  X(int, maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, 39)             \
  X(int, asyncEngineCount, cudaDevAttrAsyncEngineCount, 40)                                   \
  X(int, unifiedAddressing, cudaDevAttrUnifiedAddressing, 41)                                 \
  X(int, pciDomainID, cudaDevAttrPciDomainId, 50)                                             \
  X(size_t, texturePitchAlignment, cudaDevAttrTexturePitchAlignment, 51)                      \
  X(int, major, cudaDevAttrComputeCapabilityMajor, 75)                                        \
  X(int, minor, cudaDevAttrComputeCapabilityMinor, 76)                                        \
  X(int, streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported, 78)                 \
  X(int, globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported, 79)                       \
  X(int, localL1CacheSupported, cudaDevAttrLocalL1CacheSupported, 80)                         \
  X(size_t, sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81)      \
  X(int, regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor, 82)                 \
  X(int, managedMemory, cudaDevAttrManagedMemory, 83)                                         \
  X(int, isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard, 84)                                     \
  X(int, multiGpuBoardGroupID, cudaDevAttrMultiGpuBoardGroupID, 85)                           \
  X(int, hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported, 86)                 \
  X(int, singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio, 87)   \
  X(int, pageableMemoryAccess, cudaDevAttrPageableMemoryAccess, 88)                           \
  X(int, concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess, 89)                     \
  X(int, computePreemptionSupported, cudaDevAttrComputePreemptionSupported, 90)               \
  X(int, canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem, 91) \
  X(int, cooperativeLaunch, cudaDevAttrCooperativeLaunch, 95)                                 \
  X(int, cooperativeMultiDeviceLaunch, cudaDevAttrCooperativeMultiDeviceLaunch, 96)           \
  X(size_t, sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin, 97)              \
  X(int, hostRegisterSupported, cudaDevAttrHostRegisterSupported, 99)                         \
  X(int, pageableMemoryAccessUsesHostPageTables,                                              \
    cudaDevAttrPageableMemoryAccessUsesHostPageTables, 100)                                   \
  X(int, directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost, 101)      \
  X(int, maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, 106)              \
  X(int, persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize, 108)                  \
  X(int, accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize, 109)                \
  X(size_t, reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock, 111)          \
  X(int, memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported, 115)                          \
  X(int, clusterLaunch, cudaDevAttrClusterLaunch, 120)

typedef struct CUuuid_st {
  char bytes[16];
} cudaUUID_t;

typedef struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  size_t totalGlobalMem;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int maxTexture2D[2];
  int maxTexture3D[3];
  int maxTexture1DLayered[2];
  int maxTexture2DLayered[3];
#define FERRY_SIM_FIELD(type, field, attribute, number) type field;
  FERRY_SIM_PROPERTIES(FERRY_SIM_FIELD)
} cudaDeviceProp;
