// The functions of Ferry's CUDA runtime. Their symbols have a prefix, so that they and a real CUDA
// runtime can share a process. A kernel may call those that are marked for both sides.
#pragma once

#include <ferry_sim/launch_attributes.h>
#include <ferry_sim/types.h>
#include <ferry_sim/vectors.h>

#ifdef __cplusplus
#define FERRY_SIM_OR(value) = value
#define FERRY_SIM_LINKAGE extern "C" __attribute__((visibility("default")))
#else
#define FERRY_SIM_OR(value)
#define FERRY_SIM_LINKAGE
#endif

// With a per-thread default stream, calls go to a second set of symbols, in which the null stream
// is the calling thread's own.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define FERRY_SIM_PREFIX "ferry_per_thread_"
#else
#define FERRY_SIM_PREFIX "ferry_"
#endif
#ifndef FERRY_SIM_DECLARE
#define FERRY_SIM_DECLARE(sides, name, ...) \
  FERRY_SIM_LINKAGE sides cudaError_t name(__VA_ARGS__) __asm__(FERRY_SIM_PREFIX #name)
#endif
#define FERRY_SIM_API(name, ...) FERRY_SIM_DECLARE(, name, __VA_ARGS__)
#define FERRY_SIM_BOTH_API(name, ...) FERRY_SIM_DECLARE(FERRY_SIM_BOTH, name, __VA_ARGS__)
#define FERRY_SIM_LIBRARY_API(Result, name, ...) \
  FERRY_SIM_LINKAGE Result name(__VA_ARGS__) __asm__("ferry_" #name)
#define FERRY_SIM_IN_STREAM cudaStream_t stream FERRY_SIM_OR(NULL)

FERRY_SIM_LINKAGE FERRY_SIM_BOTH const char* cudaGetErrorName(cudaError_t error) __asm__(
    "ferry_cudaGetErrorName");
FERRY_SIM_LINKAGE FERRY_SIM_BOTH const char* cudaGetErrorString(cudaError_t error) __asm__(
    "ferry_cudaGetErrorString");
FERRY_SIM_BOTH_API(cudaGetLastError, void);
FERRY_SIM_BOTH_API(cudaPeekAtLastError, void);

FERRY_SIM_BOTH_API(cudaGetDeviceCount, int* count);
FERRY_SIM_BOTH_API(cudaGetDevice, int* device);
FERRY_SIM_API(cudaSetDevice, int device);
FERRY_SIM_API(cudaChooseDevice, int* device, const cudaDeviceProp* wanted);
FERRY_SIM_API(cudaGetDeviceProperties, cudaDeviceProp* properties, int device);
FERRY_SIM_BOTH_API(cudaDeviceGetAttribute, int* value, cudaDeviceAttr attribute, int device);
FERRY_SIM_API(cudaDeviceGetPCIBusId, char* text, int room, int device);
FERRY_SIM_API(cudaDeviceGetByPCIBusId, int* device, const char* text);
FERRY_SIM_API(cudaInitDevice, int device, unsigned new_flags, unsigned are_flags_valid);
FERRY_SIM_API(cudaSetValidDevices, int* devices, int count);
FERRY_SIM_API(cudaDriverGetVersion, int* version);
FERRY_SIM_BOTH_API(cudaRuntimeGetVersion, int* version);
FERRY_SIM_API(cudaSetDeviceFlags, unsigned flags);
FERRY_SIM_API(cudaGetDeviceFlags, unsigned* flags);
FERRY_SIM_API(cudaDeviceSetLimit, cudaLimit limit, size_t value);
FERRY_SIM_BOTH_API(cudaDeviceGetLimit, size_t* value, cudaLimit limit);
FERRY_SIM_API(cudaDeviceSetCacheConfig, cudaFuncCache preference);
FERRY_SIM_BOTH_API(cudaDeviceGetCacheConfig, cudaFuncCache* preference);
FERRY_SIM_API(cudaDeviceSetSharedMemConfig, cudaSharedMemConfig banks);
FERRY_SIM_API(cudaDeviceGetSharedMemConfig, cudaSharedMemConfig* banks);
FERRY_SIM_API(cudaDeviceCanAccessPeer, int* can, int device, int peer);
FERRY_SIM_API(cudaDeviceEnablePeerAccess, int peer, unsigned flags);
FERRY_SIM_API(cudaDeviceDisablePeerAccess, int peer);
FERRY_SIM_API(cudaDeviceGetP2PAttribute, int* value, cudaDeviceP2PAttr attribute, int from, int to);
FERRY_SIM_BOTH_API(cudaDeviceSynchronize, void);
FERRY_SIM_API(cudaDeviceReset, void);
FERRY_SIM_API(cudaCtxResetPersistingL2Cache, void);
FERRY_SIM_API(cudaProfilerStart, void);
FERRY_SIM_API(cudaProfilerStop, void);
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig

FERRY_SIM_BOTH_API(cudaMalloc, void** pointer, size_t bytes);
FERRY_SIM_API(cudaMallocPitch, void** pointer, size_t* pitch, size_t width, size_t height);
FERRY_SIM_API(cudaMalloc3D, cudaPitchedPtr* pointer, cudaExtent extent);
FERRY_SIM_API(cudaMallocManaged, void** pointer, size_t bytes,
              unsigned flags FERRY_SIM_OR(cudaMemAttachGlobal));
FERRY_SIM_API(cudaMallocAsync, void** pointer, size_t bytes, cudaStream_t stream);
FERRY_SIM_API(cudaMallocFromPoolAsync, void** pointer, size_t bytes, cudaMemPool_t pool,
              cudaStream_t stream);
FERRY_SIM_API(cudaMallocHost, void** pointer, size_t bytes);
FERRY_SIM_API(cudaHostAlloc, void** pointer, size_t bytes, unsigned flags);
FERRY_SIM_BOTH_API(cudaFree, void* pointer);
FERRY_SIM_API(cudaFreeAsync, void* pointer, cudaStream_t stream);
FERRY_SIM_API(cudaFreeHost, void* pointer);
FERRY_SIM_API(cudaHostRegister, void* pointer, size_t bytes, unsigned flags);
FERRY_SIM_API(cudaHostUnregister, void* pointer);
FERRY_SIM_API(cudaHostGetDevicePointer, void** pointer, void* host, unsigned flags);
FERRY_SIM_API(cudaPointerGetAttributes, cudaPointerAttributes* attributes, const void* pointer);
FERRY_SIM_API(cudaMemGetInfo, size_t* available, size_t* total);
FERRY_SIM_API(cudaMemPrefetchAsync, const void* pointer, size_t bytes, int device,
              FERRY_SIM_IN_STREAM);
FERRY_SIM_API(cudaMemAdvise, const void* pointer, size_t bytes, cudaMemoryAdvise advice,
              int device);
FERRY_SIM_API(cudaStreamAttachMemAsync, cudaStream_t stream, void* pointer,
              size_t bytes FERRY_SIM_OR(0), unsigned flags FERRY_SIM_OR(cudaMemAttachSingle));
FERRY_SIM_API(cudaDeviceGetDefaultMemPool, cudaMemPool_t* pool, int device);
FERRY_SIM_API(cudaDeviceGetMemPool, cudaMemPool_t* pool, int device);
FERRY_SIM_API(cudaDeviceSetMemPool, int device, cudaMemPool_t pool);
FERRY_SIM_API(cudaMemPoolCreate, cudaMemPool_t* pool, const cudaMemPoolProps* wanted);
FERRY_SIM_API(cudaMemPoolDestroy, cudaMemPool_t pool);
FERRY_SIM_API(cudaMemPoolSetAttribute, cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
FERRY_SIM_API(cudaMemPoolGetAttribute, cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
FERRY_SIM_API(cudaMemPoolSetAccess, cudaMemPool_t pool, const cudaMemAccessDesc* list,
              size_t count);
FERRY_SIM_API(cudaMemPoolGetAccess, cudaMemAccessFlags* flags, cudaMemPool_t pool,
              cudaMemLocation* location);
FERRY_SIM_API(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t bytes);

#define FERRY_SIM_ALSO_FROM_KERNELS(name, ...) \
  FERRY_SIM_API(name, __VA_ARGS__);            \
  FERRY_SIM_BOTH_API(name##Async, __VA_ARGS__, FERRY_SIM_IN_STREAM)
#define FERRY_SIM_NOW_OR_IN_STREAM(name, ...) \
  FERRY_SIM_API(name, __VA_ARGS__);           \
  FERRY_SIM_API(name##Async, __VA_ARGS__, FERRY_SIM_IN_STREAM)
FERRY_SIM_ALSO_FROM_KERNELS(cudaMemcpy, void* to, const void* from, size_t bytes,
                            cudaMemcpyKind kind);
FERRY_SIM_NOW_OR_IN_STREAM(cudaMemcpyPeer, void* to, int to_device, const void* from,
                           int from_device, size_t bytes);
FERRY_SIM_ALSO_FROM_KERNELS(cudaMemcpy2D, void* to, size_t to_pitch, const void* from,
                            size_t from_pitch, size_t width, size_t height, cudaMemcpyKind kind);
FERRY_SIM_ALSO_FROM_KERNELS(cudaMemcpy3D, const cudaMemcpy3DParms* copy);
FERRY_SIM_ALSO_FROM_KERNELS(cudaMemset, void* to, int value, size_t bytes);
FERRY_SIM_ALSO_FROM_KERNELS(cudaMemset2D, void* to, size_t pitch, int value, size_t width,
                            size_t height);
FERRY_SIM_NOW_OR_IN_STREAM(cudaMemcpy3DPeer, const cudaMemcpy3DPeerParms* copy);
FERRY_SIM_NOW_OR_IN_STREAM(cudaMemset3D, cudaPitchedPtr to, int value, cudaExtent extent);
FERRY_SIM_NOW_OR_IN_STREAM(cudaMemcpyToSymbol, const void* symbol, const void* from, size_t bytes,
                           size_t offset FERRY_SIM_OR(0),
                           cudaMemcpyKind kind FERRY_SIM_OR(cudaMemcpyHostToDevice));
FERRY_SIM_NOW_OR_IN_STREAM(cudaMemcpyFromSymbol, void* to, const void* symbol, size_t bytes,
                           size_t offset FERRY_SIM_OR(0),
                           cudaMemcpyKind kind FERRY_SIM_OR(cudaMemcpyDeviceToHost));
FERRY_SIM_API(cudaGetSymbolAddress, void** pointer, const void* symbol);
FERRY_SIM_API(cudaGetSymbolSize, size_t* bytes, const void* symbol);

FERRY_SIM_API(cudaStreamCreate, cudaStream_t* stream);
FERRY_SIM_BOTH_API(cudaStreamCreateWithFlags, cudaStream_t* stream, unsigned flags);
FERRY_SIM_API(cudaStreamCreateWithPriority, cudaStream_t* stream, unsigned flags, int priority);
FERRY_SIM_API(cudaDeviceGetStreamPriorityRange, int* least, int* greatest);
FERRY_SIM_API(cudaStreamGetFlags, cudaStream_t stream, unsigned* flags);
FERRY_SIM_API(cudaStreamGetPriority, cudaStream_t stream, int* priority);
FERRY_SIM_API(cudaStreamGetId, cudaStream_t stream, unsigned long long* id);
FERRY_SIM_API(cudaStreamGetDevice, cudaStream_t stream, int* device);
FERRY_SIM_API(cudaStreamSetAttribute, cudaStream_t stream, cudaStreamAttrID attribute,
              const cudaStreamAttrValue* value);
FERRY_SIM_API(cudaStreamGetAttribute, cudaStream_t stream, cudaStreamAttrID attribute,
              cudaStreamAttrValue* value);
FERRY_SIM_API(cudaStreamCopyAttributes, cudaStream_t to, cudaStream_t from);
FERRY_SIM_BOTH_API(cudaStreamDestroy, cudaStream_t stream);
FERRY_SIM_API(cudaStreamQuery, cudaStream_t stream);
FERRY_SIM_API(cudaStreamSynchronize, cudaStream_t stream);
FERRY_SIM_BOTH_API(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event,
                   unsigned flags FERRY_SIM_OR(0));
FERRY_SIM_API(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t callback, void* data,
              unsigned flags);
FERRY_SIM_API(cudaLaunchHostFunc, cudaStream_t stream, cudaHostFn_t function, void* data);
FERRY_SIM_API(cudaEventCreate, cudaEvent_t* event);
FERRY_SIM_BOTH_API(cudaEventCreateWithFlags, cudaEvent_t* event, unsigned flags);
FERRY_SIM_BOTH_API(cudaEventDestroy, cudaEvent_t event);
FERRY_SIM_BOTH_API(cudaEventRecord, cudaEvent_t event, FERRY_SIM_IN_STREAM);
FERRY_SIM_BOTH_API(cudaEventRecordWithFlags, cudaEvent_t event, FERRY_SIM_IN_STREAM,
                   unsigned flags FERRY_SIM_OR(0));
FERRY_SIM_API(cudaEventQuery, cudaEvent_t event);
FERRY_SIM_API(cudaEventSynchronize, cudaEvent_t event);
FERRY_SIM_API(cudaEventElapsedTime, float* milliseconds, cudaEvent_t start, cudaEvent_t stop);

// `kernel` is the address of a __global__ function.
#define FERRY_SIM_LAUNCH_API(name)                                                 \
  FERRY_SIM_API(name, const void* kernel, dim3 grid, dim3 block, void** arguments, \
                size_t shared_bytes FERRY_SIM_OR(0), FERRY_SIM_IN_STREAM)
FERRY_SIM_LAUNCH_API(cudaLaunchKernel);
FERRY_SIM_LAUNCH_API(cudaLaunchCooperativeKernel);
FERRY_SIM_STRUCT(cudaLaunchConfig_t, dim3 gridDim, blockDim; size_t dynamicSmemBytes;
                 cudaStream_t stream; cudaLaunchAttribute * attrs; unsigned numAttrs;);
FERRY_SIM_API(cudaLaunchKernelExC, const cudaLaunchConfig_t* launch, const void* kernel,
              void** arguments);
FERRY_SIM_API(cudaFuncGetAttributes, cudaFuncAttributes* attributes, const void* kernel);
FERRY_SIM_API(cudaFuncSetAttribute, const void* kernel, cudaFuncAttribute attribute, int value);
FERRY_SIM_API(cudaFuncSetCacheConfig, const void* kernel, cudaFuncCache preference);
FERRY_SIM_API(cudaFuncSetSharedMemConfig, const void* kernel, cudaSharedMemConfig banks);
FERRY_SIM_API(cudaFuncGetName, const char** name, const void* kernel);
FERRY_SIM_API(cudaFuncGetParamInfo, const void* kernel, size_t index, size_t* offset,
              size_t* bytes);
FERRY_SIM_API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* kernel,
              int threads, size_t shared_bytes);

// Clang makes `k<<<grid, block>>>(x)` a call of this, and then of a stub that calls
// cudaLaunchKernel.
FERRY_SIM_API(__cudaPushCallConfiguration, dim3 grid, dim3 block,
              size_t shared_bytes FERRY_SIM_OR(0), FERRY_SIM_IN_STREAM);
