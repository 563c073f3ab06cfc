/* The part of Cambricon's runtime that Ferry simulates: devices, memory, queues and notifiers. It
 * has the names of CNRT 4 and those of CNRT 5 and later, so that a program of either builds. */
#ifndef FERRY_SIM_CNRT_H
#define FERRY_SIM_CNRT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CNRT_MAJOR_VERSION 6
#define CNRT_MINOR_VERSION 14
#define CNRT_PATCH_VERSION 1
#define CNRT_VERSION 61401

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
  cnrtSuccess = 0,
  cnrtErrorNotReady = 1,
  cnrtErrorInit = 100002,
  cnrtErrorNoDevice = 100004,
  cnrtErrorDeviceInvalid = 100005,
  cnrtErrorArgsInvalid = 100006,
  cnrtErrorSysNoMem = 100010,
  cnrtErrorInvalidResourceHandle = 100014,
  cnrtErrorNotSupport = 100050,
  cnrtErrorNoMem = 100100,
  cnrtErrorDevice = 632006,
  cnrtErrorNoAttribute = 632009,
  cnrtErrorMemcpyDirectionInvalid = 632013,
  cnrtErrorBusy = 632014,
  cnrtErrorCndrvFuncCall = 632015,
  cnrtErrorUnknown = 999991
} cnrtRet_t;

/* CNRT 4's error codes. Some have the same number as an unrelated error above. */
#define CNRT_RET_SUCCESS ((cnrtRet_t)0)
#define CNRT_RET_WARNING_FAKE_DEVICE ((cnrtRet_t)1)
#define CNRT_RET_ERR_NOT_READY ((cnrtRet_t)632006)
#define CNRT_RET_ERR_INVALID ((cnrtRet_t)632007)
#define CNRT_RET_ERR_NOMEM ((cnrtRet_t)632008)
#define CNRT_RET_ERR_NODEV ((cnrtRet_t)632009)
#define CNRT_RET_ERR_FAULT ((cnrtRet_t)632013)
#define CNRT_RET_ERR_BUSY ((cnrtRet_t)632014)
#define CNRT_RET_ERR_UNSUPPORTED ((cnrtRet_t)632020)
#define CNRT_RET_ERR_INIT ((cnrtRet_t)632024)
#define CNRT_RET_ERR_FUNC_CALL ((cnrtRet_t)632028)
#define CNRT_RET_ERR_FIND_DEV_ADDR ((cnrtRet_t)632042)
#define CNRT_RET_ERR_CNDRV_FUNC_CALL ((cnrtRet_t)632046)
#define CNRT_RET_ERR_UNKNOWN ((cnrtRet_t)999991)

typedef enum {
  cnrtMemcpyHostToDev = 0,
  cnrtMemcpyDevToDev = 1,
  cnrtMemcpyDevToHost = 2,
  cnrtMemcpyHostToHost = 3,
  cnrtMemcpyPeerToPeer = 4,
  cnrtMemcpyNoDirection = 5
} cnrtMemTransDir_t;

#define CNRT_MEM_TRANS_DIR_HOST2DEV cnrtMemcpyHostToDev
#define CNRT_MEM_TRANS_DIR_DEV2DEV cnrtMemcpyDevToDev
#define CNRT_MEM_TRANS_DIR_DEV2HOST cnrtMemcpyDevToHost
#define CNRT_MEM_TRANS_DIR_HOST2HOST cnrtMemcpyHostToHost
#define CNRT_MEM_TRANS_DIR_PEER2PEER cnrtMemcpyPeerToPeer
#define CNRT_MEM_TRANS_DIR_NODIR cnrtMemcpyNoDirection

typedef enum {
  cnrtMemTypeUnregistered = 0,
  cnrtMemTypeHost = 1,
  cnrtMemTypeDevice = 2
} cnrtMemType_t;

#define CNRT_MEMTYPE_DEFAULT ((cnrtMemType_t)0)
#define CNRT_MEMTYPE_LOCKED ((cnrtMemType_t)1) /* Withdrawn: the default is page-locked. */

typedef struct CNqueue_st* cnrtQueue_t;
typedef struct CNnotifier_st* cnrtNotifier_t;

/* Both generations */

const char* cnrtGetErrorName(cnrtRet_t error);
const char* cnrtGetErrorStr(cnrtRet_t error);
cnrtRet_t cnrtGetLibVersion(int* major, int* minor, int* patch); /* CNRT 4's returns nothing. */
cnrtRet_t cnrtGetDeviceCount(unsigned* count);
cnrtRet_t cnrtSyncDevice(void);

cnrtRet_t cnrtMalloc(void** pointer, size_t bytes);
cnrtRet_t cnrtFree(void* pointer);
cnrtRet_t cnrtFreeHost(void* pointer);
cnrtRet_t cnrtMemcpy(void* to, void* from, size_t bytes, cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync(void* to, void* from, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemset(void* to, int byte, size_t bytes);

cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue);
cnrtRet_t cnrtQueryNotifier(cnrtNotifier_t notifier);
cnrtRet_t cnrtWaitNotifier(cnrtNotifier_t notifier);
cnrtRet_t cnrtQueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned flags);
cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float* microseconds);

/* If the call fails, prints its location and ends the program. */
#define CNRT_CHECK(call)                                                       \
  do {                                                                         \
    const cnrtRet_t ferry_result = (call);                                     \
    if (ferry_result != cnrtSuccess) {                                         \
      fprintf(stderr, "%s:%d: %s failed with %s\n", __FILE__, __LINE__, #call, \
              cnrtGetErrorName(ferry_result));                                 \
      exit(EXIT_FAILURE);                                                      \
    }                                                                          \
  } while (0)

/* CNRT 4 */

typedef uint64_t cnrtDev_t;

typedef enum {
  CNRT_CHANNEL_TYPE_DUPLICATE = -2,
  CNRT_CHANNEL_TYPE_NONE = -1,
  CNRT_CHANNEL_TYPE_0 = 0,
  CNRT_CHANNEL_TYPE_1 = 1,
  CNRT_CHANNEL_TYPE_2 = 2,
  CNRT_CHANNEL_TYPE_3 = 3
} cnrtChannelType_t;

typedef enum {
  CNRT_MLU270 = 5,
  CNRT_MLU220 = 6,
  CNRT_MLU290 = 7,
  CNRT_MLU370 = 11
} cnrtCoreVersion_t;

typedef struct {
  char device_name[64];
  cnrtCoreVersion_t core_version;
  int core_num;
} cnrtDeviceInfo_t;

cnrtRet_t cnrtInit(unsigned flags);
void cnrtDestroy(void);
cnrtRet_t cnrtGetVersion(unsigned* version);
cnrtRet_t cnrtGetLastErr(void);
cnrtRet_t cnrtGetDeviceHandle(cnrtDev_t* device, int ordinal);
cnrtRet_t cnrtSetCurrentDevice(cnrtDev_t device);
cnrtRet_t cnrtGetCurrentDevice(cnrtDev_t* device);
cnrtRet_t cnrtGetDeviceInfo(cnrtDeviceInfo_t* info, int ordinal);

cnrtRet_t cnrtGetMemInfo(size_t* free_megabytes, size_t* total_megabytes,
                         cnrtChannelType_t channel);
cnrtRet_t cnrtGetMemorySize(void** base, void* pointer, size_t* bytes);
cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t type);
cnrtRet_t cnrtMemsetD8(void* to, uint8_t byte, size_t bytes);
cnrtRet_t cnrtMemsetD8Async(void* to, uint8_t byte, size_t bytes, cnrtQueue_t queue);

cnrtRet_t cnrtCreateQueue(cnrtQueue_t* queue);
cnrtRet_t cnrtDestroyQueue(cnrtQueue_t queue);
cnrtRet_t cnrtQueryQueue(cnrtQueue_t queue);
cnrtRet_t cnrtSyncQueue(cnrtQueue_t queue);
cnrtRet_t cnrtCreateNotifier(cnrtNotifier_t* notifier);
cnrtRet_t cnrtDestroyNotifier(cnrtNotifier_t* notifier);

/* CNRT 5 and later */

typedef enum {
  cnrtAttrClusterCount = 0x205,
  cnrtAttrMcorePerCluster = 0x206,
  cnrtAttrMaxL2CacheSize = 0x301,
  cnrtAttrNramSizePerMcore = 0x302,
  cnrtAttrTotalMemSize = 0x405
} cnrtDeviceAttr_t;

/* The layout is CNRT 6.0's. Later versions add fields, which the simulator's
 * cnrtGetDeviceProperties_V3 leaves untouched. */
typedef struct {
  char name[256];
} cnrtDeviceProp_t;

typedef struct {
  cnrtMemType_t type;
  int device;
  size_t size;
  void* devicePointer;
  void* hostPointer;
  int cacheMode;
  void* deviceBasePointer;
} cnrtPointerAttributes_t;

cnrtRet_t cnrtGetLastError(void);
cnrtRet_t cnrtSetDevice(int ordinal);
cnrtRet_t cnrtGetDevice(int* ordinal);
cnrtRet_t cnrtGetDeviceProperties(cnrtDeviceProp_t* properties, int ordinal);
cnrtRet_t cnrtGetDeviceProperties_V3(cnrtDeviceProp_t* properties, int ordinal);
cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int ordinal);

cnrtRet_t cnrtMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer);
cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes);
cnrtRet_t cnrtMemsetAsync(void* to, int byte, size_t bytes, cnrtQueue_t queue);
cnrtRet_t cnrtMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, cnrtMemTransDir_t direction,
                            cnrtQueue_t queue);
cnrtRet_t cnrtMemcpyAsync_V2(void* to, void* from, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync_V3(void* to, void* from, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction);

cnrtRet_t cnrtQueueCreate(cnrtQueue_t* queue);
cnrtRet_t cnrtQueueDestroy(cnrtQueue_t queue);
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue);
cnrtRet_t cnrtQueueSync(cnrtQueue_t queue);
cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t* notifier);
cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier);
cnrtRet_t cnrtNotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float* milliseconds);

/* Returns the number of simulated devices. Only Ferry's simulator has this function. */
unsigned ferry_simulated_mlus(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
