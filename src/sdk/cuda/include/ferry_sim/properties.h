// The device's properties and attributes. Fields that CUDA has dropped stay, for older programs.
#pragma once

#include <stddef.h>

// X(type, field, the attribute that has the same value, its number)
#define FERRY_SIM_PROPERTIES(X)                                                                 \
  X(int, maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock, 1)                                  \
  X(size_t, sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock, 8)                           \
  X(size_t, totalConstMem, cudaDevAttrTotalConstantMemory, 9)                                   \
  X(int, warpSize, cudaDevAttrWarpSize, 10)                                                     \
  X(size_t, memPitch, cudaDevAttrMaxPitch, 11)                                                  \
  X(int, regsPerBlock, cudaDevAttrMaxRegistersPerBlock, 12)                                     \
  X(int, clockRate, cudaDevAttrClockRate, 13)                                                   \
  X(size_t, textureAlignment, cudaDevAttrTextureAlignment, 14)                                  \
  X(int, deviceOverlap, cudaDevAttrGpuOverlap, 15)                                              \
  X(int, multiProcessorCount, cudaDevAttrMultiProcessorCount, 16)                               \
  X(int, kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, 17)                            \
  X(int, integrated, cudaDevAttrIntegrated, 18)                                                 \
  X(int, canMapHostMemory, cudaDevAttrCanMapHostMemory, 19)                                     \
  X(int, computeMode, cudaDevAttrComputeMode, 20)                                               \
  X(size_t, surfaceAlignment, cudaDevAttrSurfaceAlignment, 30)                                  \
  X(int, concurrentKernels, cudaDevAttrConcurrentKernels, 31)                                   \
  X(int, ECCEnabled, cudaDevAttrEccEnabled, 32)                                                 \
  X(int, pciBusID, cudaDevAttrPciBusId, 33)                                                     \
  X(int, pciDeviceID, cudaDevAttrPciDeviceId, 34)                                               \
  X(int, tccDriver, cudaDevAttrTccDriver, 35)                                                   \
  X(int, memoryClockRate, cudaDevAttrMemoryClockRate, 36)                                       \
  X(int, memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth, 37)                                   \
  X(int, l2CacheSize, cudaDevAttrL2CacheSize, 38)                                               \
  X(int, maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, 39)               \
  X(int, asyncEngineCount, cudaDevAttrAsyncEngineCount, 40)                                     \
  X(int, unifiedAddressing, cudaDevAttrUnifiedAddressing, 41)                                   \
  X(int, pciDomainID, cudaDevAttrPciDomainId, 50)                                               \
  X(size_t, texturePitchAlignment, cudaDevAttrTexturePitchAlignment, 51)                        \
  X(int, major, cudaDevAttrComputeCapabilityMajor, 75)                                          \
  X(int, minor, cudaDevAttrComputeCapabilityMinor, 76)                                          \
  X(int, streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported, 78)                   \
  X(int, globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported, 79)                         \
  X(int, localL1CacheSupported, cudaDevAttrLocalL1CacheSupported, 80)                           \
  X(size_t, sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81)        \
  X(int, regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor, 82)                   \
  X(int, managedMemory, cudaDevAttrManagedMemory, 83)                                           \
  X(int, isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard, 84)                                       \
  X(int, multiGpuBoardGroupID, cudaDevAttrMultiGpuBoardGroupID, 85)                             \
  X(int, hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported, 86)                   \
  X(int, singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio, 87)     \
  X(int, pageableMemoryAccess, cudaDevAttrPageableMemoryAccess, 88)                             \
  X(int, concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess, 89)                       \
  X(int, computePreemptionSupported, cudaDevAttrComputePreemptionSupported, 90)                 \
  X(int, canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem, 91)   \
  X(int, cooperativeLaunch, cudaDevAttrCooperativeLaunch, 95)                                   \
  X(int, cooperativeMultiDeviceLaunch, cudaDevAttrCooperativeMultiDeviceLaunch, 96)             \
  X(size_t, sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin, 97)                \
  X(int, hostRegisterSupported, cudaDevAttrHostRegisterSupported, 99)                           \
  X(int, pageableMemoryAccessUsesHostPageTables,                                                \
    cudaDevAttrPageableMemoryAccessUsesHostPageTables, 100)                                     \
  X(int, directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost, 101)        \
  X(int, maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, 106)                \
  X(int, persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize, 108)                    \
  X(int, accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize, 109)                  \
  X(size_t, reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock, 111)            \
  X(int, memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported, 115)                            \
  X(int, sparseCudaArraySupported, cudaDevAttrSparseCudaArraySupported, 112)                    \
  X(int, hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported, 113)          \
  X(int, timelineSemaphoreInteropSupported, cudaDevAttrTimelineSemaphoreInteropSupported, 114)  \
  X(int, gpuDirectRDMASupported, cudaDevAttrGPUDirectRDMASupported, 116)                        \
  X(unsigned, gpuDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAFlushWritesOptions, 117) \
  X(int, gpuDirectRDMAWritesOrdering, cudaDevAttrGPUDirectRDMAWritesOrdering, 118)              \
  X(unsigned, memoryPoolSupportedHandleTypes, cudaDevAttrMemoryPoolSupportedHandleTypes, 119)   \
  X(int, clusterLaunch, cudaDevAttrClusterLaunch, 120)                                          \
  X(int, deferredMappingCudaArraySupported, cudaDevAttrDeferredMappingCudaArraySupported, 121)  \
  X(int, ipcEventSupported, cudaDevAttrIpcEventSupport, 125)                                    \
  X(int, deviceNumaConfig, cudaDevAttrNumaConfig, 130)                                          \
  X(int, deviceNumaId, cudaDevAttrNumaId, 131)                                                  \
  X(int, mpsEnabled, cudaDevAttrMpsEnabled, 133)                                                \
  X(int, hostNumaId, cudaDevAttrHostNumaId, 134)                                                \
  X(unsigned, gpuPciDeviceID, cudaDevAttrGpuPciDeviceId, 139)                                   \
  X(unsigned, gpuPciSubsystemID, cudaDevAttrGpuPciSubsystemId, 140)                             \
  X(int, hostNumaMultinodeIpcSupported, cudaDevAttrHostNumaMultinodeIpcSupported, 143)

// X(field, its attribute, the attribute's number, an H100's value)
#define FERRY_SIM_LIMITS(X)                                                           \
  X(maxTexture1D, cudaDevAttrMaxTexture1DWidth, 21, 131072)                           \
  X(maxTexture2D[0], cudaDevAttrMaxTexture2DWidth, 22, 131072)                        \
  X(maxTexture2D[1], cudaDevAttrMaxTexture2DHeight, 23, 65536)                        \
  X(maxTexture3D[0], cudaDevAttrMaxTexture3DWidth, 24, 16384)                         \
  X(maxTexture3D[1], cudaDevAttrMaxTexture3DHeight, 25, 16384)                        \
  X(maxTexture3D[2], cudaDevAttrMaxTexture3DDepth, 26, 16384)                         \
  X(maxTexture2DLayered[0], cudaDevAttrMaxTexture2DLayeredWidth, 27, 32768)           \
  X(maxTexture2DLayered[1], cudaDevAttrMaxTexture2DLayeredHeight, 28, 32768)          \
  X(maxTexture2DLayered[2], cudaDevAttrMaxTexture2DLayeredLayers, 29, 2048)           \
  X(maxTexture1DLayered[0], cudaDevAttrMaxTexture1DLayeredWidth, 42, 32768)           \
  X(maxTexture1DLayered[1], cudaDevAttrMaxTexture1DLayeredLayers, 43, 2048)           \
  X(maxTexture2DGather[0], cudaDevAttrMaxTexture2DGatherWidth, 45, 32768)             \
  X(maxTexture2DGather[1], cudaDevAttrMaxTexture2DGatherHeight, 46, 32768)            \
  X(maxTexture3DAlt[0], cudaDevAttrMaxTexture3DWidthAlt, 47, 8192)                    \
  X(maxTexture3DAlt[1], cudaDevAttrMaxTexture3DHeightAlt, 48, 8192)                   \
  X(maxTexture3DAlt[2], cudaDevAttrMaxTexture3DDepthAlt, 49, 32768)                   \
  X(maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth, 52, 32768)                  \
  X(maxTextureCubemapLayered[0], cudaDevAttrMaxTextureCubemapLayeredWidth, 53, 32768) \
  X(maxTextureCubemapLayered[1], cudaDevAttrMaxTextureCubemapLayeredLayers, 54, 2046) \
  X(maxSurface1D, cudaDevAttrMaxSurface1DWidth, 55, 32768)                            \
  X(maxSurface2D[0], cudaDevAttrMaxSurface2DWidth, 56, 131072)                        \
  X(maxSurface2D[1], cudaDevAttrMaxSurface2DHeight, 57, 65536)                        \
  X(maxSurface3D[0], cudaDevAttrMaxSurface3DWidth, 58, 16384)                         \
  X(maxSurface3D[1], cudaDevAttrMaxSurface3DHeight, 59, 16384)                        \
  X(maxSurface3D[2], cudaDevAttrMaxSurface3DDepth, 60, 16384)                         \
  X(maxSurface1DLayered[0], cudaDevAttrMaxSurface1DLayeredWidth, 61, 32768)           \
  X(maxSurface1DLayered[1], cudaDevAttrMaxSurface1DLayeredLayers, 62, 2048)           \
  X(maxSurface2DLayered[0], cudaDevAttrMaxSurface2DLayeredWidth, 63, 32768)           \
  X(maxSurface2DLayered[1], cudaDevAttrMaxSurface2DLayeredHeight, 64, 32768)          \
  X(maxSurface2DLayered[2], cudaDevAttrMaxSurface2DLayeredLayers, 65, 2048)           \
  X(maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth, 66, 32768)                  \
  X(maxSurfaceCubemapLayered[0], cudaDevAttrMaxSurfaceCubemapLayeredWidth, 67, 32768) \
  X(maxSurfaceCubemapLayered[1], cudaDevAttrMaxSurfaceCubemapLayeredLayers, 68, 2046) \
  X(maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, 69, 268435456)            \
  X(maxTexture2DLinear[0], cudaDevAttrMaxTexture2DLinearWidth, 70, 131072)            \
  X(maxTexture2DLinear[1], cudaDevAttrMaxTexture2DLinearHeight, 71, 65000)            \
  X(maxTexture2DLinear[2], cudaDevAttrMaxTexture2DLinearPitch, 72, 2097120)           \
  X(maxTexture2DMipmap[0], cudaDevAttrMaxTexture2DMipmappedWidth, 73, 32768)          \
  X(maxTexture2DMipmap[1], cudaDevAttrMaxTexture2DMipmappedHeight, 74, 32768)         \
  X(maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth, 77, 32768)

// X(an attribute that has no field, its number, its value)
#define FERRY_SIM_OTHER_ATTRIBUTES(X)                \
  X(cudaDevAttrCanFlushRemoteWrites, 98, 0)          \
  X(cudaDevAttrMemSyncDomainCount, 126, 4)           \
  X(cudaDevAttrD3D12CigSupported, 135, 0)            \
  X(cudaDevAttrVulkanCigSupported, 138, 0)           \
  X(cudaDevAttrHostNumaMemoryPoolsSupported, 142, 0) \
  X(cudaDevAttrHostMemoryPoolsSupported, 144, 0)     \
  X(cudaDevAttrOnlyPartialHostNativeAtomicSupported, 147, 0)

typedef struct CUuuid_st {
  char bytes[16];
} cudaUUID_t;

typedef struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  size_t totalGlobalMem;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture2DLayered[3],
      maxTexture1DLayered[2], maxTexture2DGather[2], maxTexture3DAlt[3], maxTextureCubemap,
      maxTextureCubemapLayered[2], maxTexture1DLinear, maxTexture2DLinear[3], maxTexture2DMipmap[2],
      maxTexture1DMipmap;
  int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2],
      maxSurface2DLayered[3], maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
  char luid[8];
  unsigned luidDeviceNodeMask;
  int unifiedFunctionPointers;
#define FERRY_SIM_FIELD(type, field, attribute, number) type field;
  FERRY_SIM_PROPERTIES(FERRY_SIM_FIELD)
} cudaDeviceProp;
