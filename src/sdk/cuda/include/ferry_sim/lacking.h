// The functions of the runtime and the driver that Ferry lacks. They are declared so that programs
// build. A run that calls one ends there, with a message that names it.
#pragma once

#include <ferry_sim/api.h>
#include <ferry_sim/lacking_types.h>

// They take any arguments, since none is ever read.
#ifndef FERRY_SIM_LACKS
#ifdef __cplusplus
#define FERRY_SIM_LACKS(Result, feature, name) \
  FERRY_SIM_LINKAGE Result name(...) __asm__("ferry_" #name);
#else
#define FERRY_SIM_LACKS(Result, feature, name) Result name() __asm__("ferry_" #name);
#endif
#endif

#define FERRY_SIM_MIPMAPS(name) FERRY_SIM_LACKS(cudaError_t, "mipmaps", cuda##name)
#define FERRY_SIM_SHARING(name) \
  FERRY_SIM_LACKS(cudaError_t, "sharing between processes", cuda##name)
#define FERRY_SIM_GRAPHICS(name) \
  FERRY_SIM_LACKS(cudaError_t, "graphics interoperability", cuda##name)
#define FERRY_SIM_OTHER(name) \
  FERRY_SIM_LACKS(cudaError_t, "this function of the runtime", cuda##name)
#define FERRY_SIM_DRIVER(name) FERRY_SIM_LACKS(CUresult, "the driver API", cu##name)

// clang-format off
FERRY_SIM_MIPMAPS(MallocMipmappedArray) FERRY_SIM_MIPMAPS(GetMipmappedArrayLevel)
FERRY_SIM_MIPMAPS(FreeMipmappedArray)

FERRY_SIM_SHARING(IpcGetMemHandle) FERRY_SIM_SHARING(IpcOpenMemHandle)
FERRY_SIM_SHARING(IpcCloseMemHandle) FERRY_SIM_SHARING(IpcGetEventHandle)
FERRY_SIM_SHARING(IpcOpenEventHandle) FERRY_SIM_SHARING(MemPoolExportToShareableHandle)
FERRY_SIM_SHARING(MemPoolImportFromShareableHandle) FERRY_SIM_SHARING(MemPoolExportPointer)
FERRY_SIM_SHARING(MemPoolImportPointer)

FERRY_SIM_GRAPHICS(GraphicsGLRegisterBuffer) FERRY_SIM_GRAPHICS(GraphicsGLRegisterImage)
FERRY_SIM_GRAPHICS(GraphicsMapResources) FERRY_SIM_GRAPHICS(GraphicsUnmapResources)
FERRY_SIM_GRAPHICS(GraphicsUnregisterResource) FERRY_SIM_GRAPHICS(GraphicsResourceGetMappedPointer)
FERRY_SIM_GRAPHICS(GraphicsSubResourceGetMappedArray)

FERRY_SIM_OTHER(GetDriverEntryPoint) FERRY_SIM_OTHER(GetDriverEntryPointByVersion)
FERRY_SIM_OTHER(MemRangeGetAttribute) FERRY_SIM_OTHER(OccupancyMaxActiveClusters)
FERRY_SIM_OTHER(OccupancyMaxPotentialClusterSize) FERRY_SIM_OTHER(UserObjectCreate)
FERRY_SIM_OTHER(UserObjectRetain) FERRY_SIM_OTHER(UserObjectRelease)
FERRY_SIM_OTHER(GraphRetainUserObject) FERRY_SIM_OTHER(GraphReleaseUserObject)
FERRY_SIM_OTHER(GraphKernelNodeGetAttribute) FERRY_SIM_OTHER(GraphKernelNodeCopyAttributes)
FERRY_SIM_OTHER(MemcpyArrayToArray) FERRY_SIM_OTHER(MemcpyBatchAsync) FERRY_SIM_OTHER(HostGetFlags)
FERRY_SIM_OTHER(OccupancyAvailableDynamicSMemPerBlock) FERRY_SIM_OTHER(GetFuncBySymbol)
FERRY_SIM_OTHER(DeviceGetTexture1DLinearMaxWidth)
FERRY_SIM_OTHER(MemGetDefaultMemPool) FERRY_SIM_OTHER(MemGetMemPool) FERRY_SIM_OTHER(MemSetMemPool)

FERRY_SIM_DRIVER(Init) FERRY_SIM_DRIVER(DriverGetVersion) FERRY_SIM_DRIVER(GetProcAddress)
FERRY_SIM_DRIVER(GetErrorName) FERRY_SIM_DRIVER(GetErrorString) FERRY_SIM_DRIVER(DeviceGet)
FERRY_SIM_DRIVER(DeviceGetAttribute) FERRY_SIM_DRIVER(DeviceGetCount)
FERRY_SIM_DRIVER(DeviceGetName) FERRY_SIM_DRIVER(DeviceTotalMem)
FERRY_SIM_DRIVER(DeviceCanAccessPeer) FERRY_SIM_DRIVER(DevicePrimaryCtxRetain)
FERRY_SIM_DRIVER(DevicePrimaryCtxRelease) FERRY_SIM_DRIVER(DevicePrimaryCtxGetState)
FERRY_SIM_DRIVER(DeviceGetDevResource) FERRY_SIM_DRIVER(CtxCreate) FERRY_SIM_DRIVER(CtxDestroy)
FERRY_SIM_DRIVER(CtxPushCurrent) FERRY_SIM_DRIVER(CtxPopCurrent) FERRY_SIM_DRIVER(CtxGetCurrent)
FERRY_SIM_DRIVER(CtxSetCurrent) FERRY_SIM_DRIVER(CtxGetDevice) FERRY_SIM_DRIVER(CtxSynchronize)
FERRY_SIM_DRIVER(CtxFromGreenCtx) FERRY_SIM_DRIVER(GreenCtxCreate) FERRY_SIM_DRIVER(GreenCtxDestroy)
FERRY_SIM_DRIVER(MemAlloc) FERRY_SIM_DRIVER(MemFree) FERRY_SIM_DRIVER(MemGetInfo)
FERRY_SIM_DRIVER(MemGetAddressRange) FERRY_SIM_DRIVER(MemcpyHtoD) FERRY_SIM_DRIVER(MemcpyDtoH)
FERRY_SIM_DRIVER(MemcpyDtoD) FERRY_SIM_DRIVER(MemcpyAsync) FERRY_SIM_DRIVER(MemsetD8)
FERRY_SIM_DRIVER(MemsetD32) FERRY_SIM_DRIVER(MemsetD8Async) FERRY_SIM_DRIVER(PointerGetAttribute)
FERRY_SIM_DRIVER(StreamCreate) FERRY_SIM_DRIVER(StreamCreateWithPriority)
FERRY_SIM_DRIVER(StreamSynchronize) FERRY_SIM_DRIVER(StreamGetCtx) FERRY_SIM_DRIVER(StreamGetCtx_v2)
FERRY_SIM_DRIVER(StreamGetDevice) FERRY_SIM_DRIVER(StreamWaitEvent) FERRY_SIM_DRIVER(StreamQuery)
FERRY_SIM_DRIVER(StreamGetPriority) FERRY_SIM_DRIVER(StreamGetId) FERRY_SIM_DRIVER(StreamDestroy)
FERRY_SIM_DRIVER(EventCreate) FERRY_SIM_DRIVER(EventDestroy) FERRY_SIM_DRIVER(EventElapsedTime)
FERRY_SIM_DRIVER(EventQuery) FERRY_SIM_DRIVER(EventRecord) FERRY_SIM_DRIVER(EventSynchronize)
FERRY_SIM_DRIVER(ModuleLoad) FERRY_SIM_DRIVER(ModuleLoadData) FERRY_SIM_DRIVER(ModuleLoadDataEx)
FERRY_SIM_DRIVER(ModuleUnload) FERRY_SIM_DRIVER(ModuleGetFunction) FERRY_SIM_DRIVER(ModuleGetGlobal)
FERRY_SIM_DRIVER(KernelGetFunction) FERRY_SIM_DRIVER(KernelGetAttribute)
FERRY_SIM_DRIVER(KernelGetName) FERRY_SIM_DRIVER(KernelGetLibrary) FERRY_SIM_DRIVER(LibraryLoadData)
FERRY_SIM_DRIVER(LibraryGetKernel) FERRY_SIM_DRIVER(LibraryUnload)
FERRY_SIM_DRIVER(LibraryGetGlobal) FERRY_SIM_DRIVER(LibraryGetManaged)
FERRY_SIM_DRIVER(FuncGetAttribute) FERRY_SIM_DRIVER(FuncSetAttribute) FERRY_SIM_DRIVER(LaunchKernel)
FERRY_SIM_DRIVER(LaunchKernelEx) FERRY_SIM_DRIVER(GraphAddKernelNode)
FERRY_SIM_DRIVER(GraphKernelNodeSetAttribute) FERRY_SIM_DRIVER(TensorMapEncodeTiled)
    // clang-format on
