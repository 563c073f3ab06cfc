// NVTX, as it is when no profiler listens: each function does nothing.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

// Defines a function that does nothing and returns `result`, which is empty for void.
#define FERRY_SIM_IDLE(Result, result, name, ...) \
  static __inline__ Result nvtx##name(__VA_ARGS__) { return result; }
#define FERRY_SIM_NAMER(name, Object)                              \
  FERRY_SIM_IDLE(void, , name##A, Object object, const char* text) \
  FERRY_SIM_IDLE(void, , name##W, Object object, const wchar_t* text)
#define FERRY_SIM_MARKER(Result, result, name)                                 \
  FERRY_SIM_IDLE(Result, result, name##A, const char* text)                    \
  FERRY_SIM_IDLE(Result, result, name##W, const wchar_t* text)                 \
  FERRY_SIM_IDLE(Result, result, name##Ex, const nvtxEventAttributes_t* event) \
  FERRY_SIM_IDLE(Result, result, Domain##name##Ex, nvtxDomainHandle_t domain,  \
                 const nvtxEventAttributes_t* event)

// clang-format off
FERRY_SIM_MARKER(void, , Mark)
FERRY_SIM_MARKER(nvtxRangeId_t, 0, RangeStart)
FERRY_SIM_MARKER(int, NVTX_NO_PUSH_POP_TRACKING, RangePush)
FERRY_SIM_IDLE(int, NVTX_NO_PUSH_POP_TRACKING, RangePop, void)
FERRY_SIM_IDLE(int, NVTX_NO_PUSH_POP_TRACKING, DomainRangePop, nvtxDomainHandle_t domain)
FERRY_SIM_IDLE(void, , RangeEnd, nvtxRangeId_t range)
FERRY_SIM_IDLE(void, , DomainRangeEnd, nvtxDomainHandle_t domain, nvtxRangeId_t range)
FERRY_SIM_IDLE(void, , Initialize, const void* reserved)
FERRY_SIM_IDLE(nvtxDomainHandle_t, NULL, DomainCreateA, const char* text)
FERRY_SIM_IDLE(void, , DomainDestroy, nvtxDomainHandle_t domain)
FERRY_SIM_IDLE(nvtxStringHandle_t, NULL, DomainRegisterStringA, nvtxDomainHandle_t domain,
               const char* text)
FERRY_SIM_IDLE(void, , DomainNameCategoryA, nvtxDomainHandle_t domain, uint32_t category,
               const char* text)
FERRY_SIM_NAMER(NameCategory, uint32_t)
FERRY_SIM_NAMER(NameOsThread, uint32_t)
FERRY_SIM_NAMER(NameCudaDevice, int)
FERRY_SIM_NAMER(NameCudaStream, const void*)
FERRY_SIM_NAMER(NameCudaEvent, const void*)
FERRY_SIM_NAMER(NameCuDevice, int)
FERRY_SIM_NAMER(NameCuContext, const void*)
FERRY_SIM_NAMER(NameCuStream, const void*)
// clang-format on

#pragma GCC diagnostic pop

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
