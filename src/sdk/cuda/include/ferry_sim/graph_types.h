// The types of CUDA graphs, with CUDA's own fields and values.
#pragma once

#include <ferry_sim/types.h>
#include <ferry_sim/vectors.h>

FERRY_SIM_HANDLE(CUgraph_st, cudaGraph_t);
FERRY_SIM_HANDLE(CUgraphExec_st, cudaGraphExec_t);
FERRY_SIM_HANDLE(CUgraphNode_st, cudaGraphNode_t);
typedef unsigned long long cudaGraphConditionalHandle;

FERRY_SIM_ENUM(cudaGraphNodeType, cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy,
               cudaGraphNodeTypeMemset, cudaGraphNodeTypeHost, cudaGraphNodeTypeGraph,
               cudaGraphNodeTypeEmpty, cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeEventRecord,
               cudaGraphNodeTypeExtSemaphoreSignal, cudaGraphNodeTypeExtSemaphoreWait,
               cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree,
               cudaGraphNodeTypeConditional = 13, cudaGraphNodeTypeCount);
FERRY_SIM_ENUM(cudaGraphExecUpdateResult, cudaGraphExecUpdateSuccess, cudaGraphExecUpdateError,
               cudaGraphExecUpdateErrorTopologyChanged, cudaGraphExecUpdateErrorNodeTypeChanged,
               cudaGraphExecUpdateErrorFunctionChanged, cudaGraphExecUpdateErrorParametersChanged,
               cudaGraphExecUpdateErrorNotSupported,
               cudaGraphExecUpdateErrorUnsupportedFunctionChange,
               cudaGraphExecUpdateErrorAttributesChanged);
FERRY_SIM_ENUM(cudaGraphInstantiateFlags, cudaGraphInstantiateFlagAutoFreeOnLaunch = 1,
               cudaGraphInstantiateFlagUpload, cudaGraphInstantiateFlagDeviceLaunch = 4,
               cudaGraphInstantiateFlagUseNodePriority = 8);
FERRY_SIM_ENUM(cudaGraphInstantiateResult, cudaGraphInstantiateSuccess, cudaGraphInstantiateError,
               cudaGraphInstantiateInvalidStructure);
FERRY_SIM_ENUM(cudaGraphMemAttributeType, cudaGraphMemAttrUsedMemCurrent,
               cudaGraphMemAttrUsedMemHigh, cudaGraphMemAttrReservedMemCurrent,
               cudaGraphMemAttrReservedMemHigh);
FERRY_SIM_ENUM(cudaGraphConditionalNodeType, cudaGraphCondTypeIf, cudaGraphCondTypeWhile,
               cudaGraphCondTypeSwitch);
FERRY_SIM_ENUM(cudaGraphConditionalHandleFlags, cudaGraphCondAssignDefault = 1);
FERRY_SIM_ENUM(cudaGraphDependencyType, cudaGraphDependencyTypeDefault,
               cudaGraphDependencyTypeProgrammatic);
FERRY_SIM_ENUM(cudaGraphDebugDotFlags, cudaGraphDebugDotFlagsVerbose = 1,
               cudaGraphDebugDotFlagsKernelNodeParams = 4,
               cudaGraphDebugDotFlagsMemcpyNodeParams = 8,
               cudaGraphDebugDotFlagsMemsetNodeParams = 16, cudaGraphDebugDotFlagsHandles = 1024);
FERRY_SIM_ENUM(cudaStreamUpdateCaptureDependenciesFlags, cudaStreamAddCaptureDependencies,
               cudaStreamSetCaptureDependencies);

FERRY_SIM_STRUCT(cudaGraphEdgeData, unsigned char from_port, to_port, type, reserved[5];);
FERRY_SIM_STRUCT(cudaGraphExecUpdateResultInfo, cudaGraphExecUpdateResult result;
                 cudaGraphNode_t errorNode, errorFromNode;);
FERRY_SIM_STRUCT(cudaGraphInstantiateParams, unsigned long long flags; cudaStream_t uploadStream;
                 cudaGraphNode_t errNode_out; cudaGraphInstantiateResult result_out;);

FERRY_SIM_STRUCT(cudaKernelNodeParams, void* func; dim3 gridDim, blockDim; unsigned sharedMemBytes;
                 void** kernelParams, **extra;);
FERRY_SIM_STRUCT(cudaMemcpyNodeParams, int flags, reserved[3]; cudaMemcpy3DParms copyParams;);
FERRY_SIM_STRUCT(cudaMemsetParams, void* dst; size_t pitch; unsigned value, elementSize;
                 size_t width, height;);
FERRY_SIM_STRUCT(cudaHostNodeParams, cudaHostFn_t fn; void* userData;);
FERRY_SIM_STRUCT(cudaChildGraphNodeParams, cudaGraph_t graph;);
FERRY_SIM_STRUCT(cudaEventRecordNodeParams, cudaEvent_t event;);
FERRY_SIM_STRUCT(cudaMemAllocNodeParams, cudaMemPoolProps poolProps;
                 const cudaMemAccessDesc* accessDescs; size_t accessDescCount, bytesize;
                 void* dptr;);
FERRY_SIM_STRUCT(cudaMemFreeNodeParams, void* dptr;);
FERRY_SIM_STRUCT(cudaConditionalNodeParams, cudaGraphConditionalHandle handle;
                 cudaGraphConditionalNodeType type; unsigned size; cudaGraph_t * phGraph_out;);
typedef cudaKernelNodeParams cudaKernelNodeParamsV2;
typedef cudaMemsetParams cudaMemsetParamsV2;
typedef cudaHostNodeParams cudaHostNodeParamsV2;
typedef cudaEventRecordNodeParams cudaEventWaitNodeParams;
typedef cudaMemAllocNodeParams cudaMemAllocNodeParamsV2;

typedef struct cudaGraphNodeParams {
  cudaGraphNodeType type;
  union {
    /// This member is the first and the largest, so initialising with `{type}` zeroes all the
    /// others.
    long long reserved[29];
    cudaKernelNodeParams kernel;
    cudaMemcpyNodeParams memcpy;
    cudaMemsetParams memset;
    cudaHostNodeParams host;
    cudaChildGraphNodeParams graph;
    cudaEventWaitNodeParams eventWait;
    cudaEventRecordNodeParams eventRecord;
    cudaMemAllocNodeParams alloc;
    cudaMemFreeNodeParams free;
    cudaConditionalNodeParams conditional;
  };
} cudaGraphNodeParams;
