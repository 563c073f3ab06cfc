// The types and constants of the CUDA runtime, with CUDA's own values.
#pragma once

#include <ferry_sim/errors.h>
#include <ferry_sim/keywords.h>
#include <ferry_sim/properties.h>
#include <stddef.h>

// Programs test these macros to learn whether CUDA's headers have been included.
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 13000
#define CUDA_VERSION 13000

// Without these, Thrust under g++ would take the FP6 and FP4 headers from an installed CUDA
// toolkit.
#define CCCL_DISABLE_NVFP6_SUPPORT
#define CCCL_DISABLE_NVFP4_SUPPORT
// Thrust would also annotate its algorithms with NVTX, which records nothing here.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

// In C++ these enums can hold any int, since a program may pass a value that has no name.
#ifdef __cplusplus
#define FERRY_SIM_ENUM(name, ...) enum name : int { __VA_ARGS__ }
#else
#define FERRY_SIM_ENUM(name, ...) typedef enum name { __VA_ARGS__ } name
#endif
#define FERRY_SIM_STRUCT(name, ...) \
  typedef struct name {             \
    __VA_ARGS__                     \
  } name

#define FERRY_SIM_HANDLE(tag, name) typedef struct tag* name

#define FERRY_SIM_ERROR_CODE(name, code, text) name = (code),
FERRY_SIM_ENUM(cudaError, FERRY_SIM_ERRORS(FERRY_SIM_ERROR_CODE));
typedef cudaError cudaError_t;

#define FERRY_SIM_ATTRIBUTE(type, field, attribute, number) attribute = (number),
#define FERRY_SIM_LIMIT(field, attribute, number, value) attribute = (number),
#define FERRY_SIM_OTHER_ATTRIBUTE(attribute, number, value) attribute = (number),
FERRY_SIM_ENUM(cudaDeviceAttr, cudaDevAttrMaxBlockDimX = 2, cudaDevAttrMaxBlockDimY,
               cudaDevAttrMaxBlockDimZ, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY,
               cudaDevAttrMaxGridDimZ,
               FERRY_SIM_PROPERTIES(FERRY_SIM_ATTRIBUTE) FERRY_SIM_LIMITS(FERRY_SIM_LIMIT)
                   FERRY_SIM_OTHER_ATTRIBUTES(FERRY_SIM_OTHER_ATTRIBUTE) cudaDevAttrMax);

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef struct cudaArray cudaArray, *cudaArray_t;
typedef const cudaArray* cudaArray_const_t;
typedef void (*cudaHostFn_t)(void* data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventInterprocess 4
#define cudaEventRecordDefault 0
#define cudaEventRecordExternal 1
#define cudaEventWaitDefault 0
#define cudaEventWaitExternal 1
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceScheduleMask 7
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaDeviceSyncMemops 128
#define cudaOccupancyDefault 0

FERRY_SIM_ENUM(cudaMemcpyKind, cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
               cudaMemcpyDeviceToDevice, cudaMemcpyDefault);
FERRY_SIM_ENUM(cudaMemoryType, cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice,
               cudaMemoryTypeManaged);
FERRY_SIM_ENUM(cudaMemoryAdvise, cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly,
               cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation,
               cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy);
FERRY_SIM_ENUM(cudaMemLocationType, cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice,
               cudaMemLocationTypeHost, cudaMemLocationTypeHostNuma,
               cudaMemLocationTypeHostNumaCurrent, cudaMemLocationTypeNone = 0);
FERRY_SIM_ENUM(cudaMemAccessFlags, cudaMemAccessFlagsProtNone, cudaMemAccessFlagsProtRead,
               cudaMemAccessFlagsProtReadWrite = 3);
FERRY_SIM_ENUM(cudaMemPoolAttr, cudaMemPoolReuseFollowEventDependencies = 1,
               cudaMemPoolReuseAllowOpportunistic, cudaMemPoolReuseAllowInternalDependencies,
               cudaMemPoolAttrReleaseThreshold, cudaMemPoolAttrReservedMemCurrent,
               cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemCurrent,
               cudaMemPoolAttrUsedMemHigh);
FERRY_SIM_ENUM(cudaMemAllocationType, cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned,
               cudaMemAllocationTypeManaged);
FERRY_SIM_ENUM(cudaMemAllocationHandleType, cudaMemHandleTypeNone,
               cudaMemHandleTypePosixFileDescriptor, cudaMemHandleTypeWin32,
               cudaMemHandleTypeWin32Kmt = 4, cudaMemHandleTypeFabric = 8);
FERRY_SIM_ENUM(cudaComputeMode, cudaComputeModeDefault, cudaComputeModeExclusive,
               cudaComputeModeProhibited, cudaComputeModeExclusiveProcess);
FERRY_SIM_ENUM(cudaLimit, cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize,
               cudaLimitDevRuntimeSyncDepth, cudaLimitDevRuntimePendingLaunchCount,
               cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize);
FERRY_SIM_ENUM(cudaDeviceP2PAttr, cudaDevP2PAttrPerformanceRank = 1, cudaDevP2PAttrAccessSupported,
               cudaDevP2PAttrNativeAtomicSupported);
FERRY_SIM_ENUM(cudaFuncCache, cudaFuncCachePreferNone, cudaFuncCachePreferShared,
               cudaFuncCachePreferL1, cudaFuncCachePreferEqual);
FERRY_SIM_ENUM(cudaSharedMemConfig, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte,
               cudaSharedMemBankSizeEightByte);
FERRY_SIM_ENUM(cudaFuncAttribute, cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
               cudaFuncAttributePreferredSharedMemoryCarveout, cudaFuncAttributeClusterDimMustBeSet,
               cudaFuncAttributeRequiredClusterWidth, cudaFuncAttributeRequiredClusterHeight,
               cudaFuncAttributeRequiredClusterDepth,
               cudaFuncAttributeNonPortableClusterSizeAllowed,
               cudaFuncAttributeClusterSchedulingPolicyPreference);
FERRY_SIM_ENUM(cudaSharedCarveout, cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1,
               cudaSharedmemCarveoutMaxShared = 100);
FERRY_SIM_ENUM(cudaAccessProperty, cudaAccessPropertyNormal, cudaAccessPropertyStreaming,
               cudaAccessPropertyPersisting);
FERRY_SIM_ENUM(cudaStreamCaptureMode, cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
               cudaStreamCaptureModeRelaxed);
FERRY_SIM_ENUM(cudaStreamCaptureStatus, cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive,
               cudaStreamCaptureStatusInvalidated);
FERRY_SIM_ENUM(cudaRoundMode, cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf);

FERRY_SIM_ENUM(cudaDataType_t, CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_C_32F,
               CUDA_C_64F, CUDA_C_16F, CUDA_C_8I, CUDA_R_8U, CUDA_C_8U, CUDA_R_32I, CUDA_C_32I,
               CUDA_R_32U, CUDA_C_32U, CUDA_R_16BF, CUDA_C_16BF, CUDA_R_4I, CUDA_C_4I, CUDA_R_4U,
               CUDA_C_4U, CUDA_R_16I, CUDA_C_16I, CUDA_R_16U, CUDA_C_16U, CUDA_R_64I, CUDA_C_64I,
               CUDA_R_64U, CUDA_C_64U, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2, CUDA_R_8F_UE8M0,
               CUDA_R_6F_E2M3, CUDA_R_6F_E3M2, CUDA_R_4F_E2M1);
typedef cudaDataType_t cudaDataType;
FERRY_SIM_ENUM(libraryPropertyType, MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL);

FERRY_SIM_STRUCT(cudaMemLocation, cudaMemLocationType type; int id;);
FERRY_SIM_STRUCT(cudaMemAccessDesc, cudaMemLocation location; cudaMemAccessFlags flags;);
FERRY_SIM_STRUCT(cudaPointerAttributes, cudaMemoryType type; int device; void* devicePointer;
                 void* hostPointer;);
FERRY_SIM_STRUCT(cudaAccessPolicyWindow, void* base_ptr; size_t num_bytes; float hitRatio;
                 cudaAccessProperty hitProp, missProp;);
FERRY_SIM_STRUCT(cudaMemPoolProps, cudaMemAllocationType allocType;
                 cudaMemAllocationHandleType handleTypes; cudaMemLocation location;
                 void* win32SecurityAttributes; size_t maxSize; unsigned short usage;);
FERRY_SIM_STRUCT(cudaExtent, size_t width, height, depth;);
FERRY_SIM_STRUCT(cudaPos, size_t x, y, z;);
FERRY_SIM_STRUCT(cudaPitchedPtr, void* ptr; size_t pitch, xsize, ysize;);

typedef struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
} cudaMemcpy3DParms;

typedef struct cudaMemcpy3DPeerParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  int srcDevice;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  int dstDevice;
  cudaExtent extent;
} cudaMemcpy3DPeerParms;

typedef struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
} cudaFuncAttributes;

FERRY_SIM_BOTH static __inline__ cudaExtent make_cudaExtent(size_t width, size_t height,
                                                            size_t depth) {
  const cudaExtent extent = {width, height, depth};
  return extent;
}
FERRY_SIM_BOTH static __inline__ cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  const cudaPos position = {x, y, z};
  return position;
}
FERRY_SIM_BOTH static __inline__ cudaPitchedPtr make_cudaPitchedPtr(void* start, size_t pitch,
                                                                    size_t width, size_t height) {
  const cudaPitchedPtr pointer = {start, pitch, width, height};
  return pointer;
}
