// The runtime's functions for graphs.
#pragma once

#include <ferry_sim/api.h>
#include <ferry_sim/graph_types.h>

FERRY_SIM_API(cudaGraphCreate, cudaGraph_t* graph, unsigned flags);
FERRY_SIM_API(cudaGraphClone, cudaGraph_t* clone, cudaGraph_t graph);
FERRY_SIM_API(cudaGraphDestroy, cudaGraph_t graph);
FERRY_SIM_API(cudaGraphDestroyNode, cudaGraphNode_t node);
FERRY_SIM_API(cudaGraphAddDependencies, cudaGraph_t graph, const cudaGraphNode_t* from,
              const cudaGraphNode_t* to, const cudaGraphEdgeData* data, size_t count);
FERRY_SIM_API(cudaGraphRemoveDependencies, cudaGraph_t graph, const cudaGraphNode_t* from,
              const cudaGraphNode_t* to, const cudaGraphEdgeData* data, size_t count);
FERRY_SIM_API(cudaGraphGetNodes, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
FERRY_SIM_API(cudaGraphGetRootNodes, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
FERRY_SIM_API(cudaGraphGetEdges, cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
              cudaGraphEdgeData* data, size_t* count);
FERRY_SIM_API(cudaGraphNodeGetDependencies, cudaGraphNode_t node, cudaGraphNode_t* nodes,
              cudaGraphEdgeData* data, size_t* count);
FERRY_SIM_API(cudaGraphNodeGetDependentNodes, cudaGraphNode_t node, cudaGraphNode_t* nodes,
              cudaGraphEdgeData* data, size_t* count);
FERRY_SIM_API(cudaGraphNodeGetType, cudaGraphNode_t node, cudaGraphNodeType* type);
FERRY_SIM_API(cudaGraphNodeFindInClone, cudaGraphNode_t* found, cudaGraphNode_t node,
              cudaGraph_t clone);
FERRY_SIM_API(cudaGraphDebugDotPrint, cudaGraph_t graph, const char* path, unsigned flags);

// A new node comes after the `count` nodes of `after`.
#define FERRY_SIM_NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
// Declares the three functions of a kind of node: to add one, to change it in its graph, and to
// change it in an instantiated graph.
#define FERRY_SIM_NODE_API(add, set, ...)                            \
  FERRY_SIM_API(cudaGraphAdd##add, FERRY_SIM_NEW_NODE, __VA_ARGS__); \
  FERRY_SIM_API(cudaGraph##set, cudaGraphNode_t node, __VA_ARGS__);  \
  FERRY_SIM_API(cudaGraphExec##set, cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__)
FERRY_SIM_NODE_API(KernelNode, KernelNodeSetParams, const cudaKernelNodeParams* kernel);
FERRY_SIM_NODE_API(MemcpyNode, MemcpyNodeSetParams, const cudaMemcpy3DParms* copy);
FERRY_SIM_NODE_API(MemcpyNode1D, MemcpyNodeSetParams1D, void* to, const void* from, size_t bytes,
                   cudaMemcpyKind kind);
FERRY_SIM_NODE_API(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol, const void* symbol,
                   const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind);
FERRY_SIM_NODE_API(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol, void* to,
                   const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind);
FERRY_SIM_NODE_API(MemsetNode, MemsetNodeSetParams, const cudaMemsetParams* fill);
FERRY_SIM_NODE_API(HostNode, HostNodeSetParams, const cudaHostNodeParams* host);
FERRY_SIM_NODE_API(ChildGraphNode, ChildGraphNodeSetParams, cudaGraph_t child);
FERRY_SIM_NODE_API(EventRecordNode, EventRecordNodeSetEvent, cudaEvent_t event);
FERRY_SIM_NODE_API(EventWaitNode, EventWaitNodeSetEvent, cudaEvent_t event);
FERRY_SIM_API(cudaGraphAddEmptyNode, FERRY_SIM_NEW_NODE);
FERRY_SIM_API(cudaGraphAddMemAllocNode, FERRY_SIM_NEW_NODE, cudaMemAllocNodeParams* wanted);
FERRY_SIM_API(cudaGraphAddMemFreeNode, FERRY_SIM_NEW_NODE, void* pointer);
FERRY_SIM_API(cudaGraphAddNode, cudaGraphNode_t* node, cudaGraph_t graph,
              const cudaGraphNode_t* after, const cudaGraphEdgeData* data, size_t count,
              cudaGraphNodeParams* parameters);
FERRY_SIM_API(cudaGraphNodeSetParams, cudaGraphNode_t node, cudaGraphNodeParams* parameters);
FERRY_SIM_API(cudaGraphExecNodeSetParams, cudaGraphExec_t exec, cudaGraphNode_t node,
              cudaGraphNodeParams* parameters);
FERRY_SIM_API(cudaGraphKernelNodeGetParams, cudaGraphNode_t node, cudaKernelNodeParams* kernel);
FERRY_SIM_API(cudaGraphMemcpyNodeGetParams, cudaGraphNode_t node, cudaMemcpy3DParms* copy);
FERRY_SIM_API(cudaGraphMemsetNodeGetParams, cudaGraphNode_t node, cudaMemsetParams* fill);
FERRY_SIM_API(cudaGraphHostNodeGetParams, cudaGraphNode_t node, cudaHostNodeParams* host);
FERRY_SIM_API(cudaGraphChildGraphNodeGetGraph, cudaGraphNode_t node, cudaGraph_t* child);
FERRY_SIM_API(cudaGraphEventRecordNodeGetEvent, cudaGraphNode_t node, cudaEvent_t* event);
FERRY_SIM_API(cudaGraphEventWaitNodeGetEvent, cudaGraphNode_t node, cudaEvent_t* event);
FERRY_SIM_API(cudaGraphMemAllocNodeGetParams, cudaGraphNode_t node, cudaMemAllocNodeParams* wanted);
FERRY_SIM_API(cudaGraphKernelNodeSetAttribute, cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
              const cudaKernelNodeAttrValue* value);
FERRY_SIM_API(cudaGraphConditionalHandleCreate, cudaGraphConditionalHandle* handle,
              cudaGraph_t graph, unsigned initial FERRY_SIM_OR(0), unsigned flags FERRY_SIM_OR(0));
FERRY_SIM_BOTH_API(cudaGraphSetConditional, cudaGraphConditionalHandle handle, unsigned value);

FERRY_SIM_API(cudaGraphInstantiate, cudaGraphExec_t* exec, cudaGraph_t graph,
              unsigned long long flags FERRY_SIM_OR(0));
FERRY_SIM_API(cudaGraphInstantiateWithFlags, cudaGraphExec_t* exec, cudaGraph_t graph,
              unsigned long long flags FERRY_SIM_OR(0));
FERRY_SIM_API(cudaGraphInstantiateWithParams, cudaGraphExec_t* exec, cudaGraph_t graph,
              cudaGraphInstantiateParams* how);
FERRY_SIM_API(cudaGraphExecGetFlags, cudaGraphExec_t exec, unsigned long long* flags);
FERRY_SIM_API(cudaGraphExecUpdate, cudaGraphExec_t exec, cudaGraph_t graph,
              cudaGraphExecUpdateResultInfo* result);
FERRY_SIM_API(cudaGraphNodeSetEnabled, cudaGraphExec_t exec, cudaGraphNode_t node,
              unsigned is_enabled);
FERRY_SIM_API(cudaGraphNodeGetEnabled, cudaGraphExec_t exec, cudaGraphNode_t node,
              unsigned* is_enabled);
FERRY_SIM_API(cudaGraphUpload, cudaGraphExec_t exec, cudaStream_t stream);
FERRY_SIM_API(cudaGraphLaunch, cudaGraphExec_t exec, cudaStream_t stream);
FERRY_SIM_API(cudaGraphExecDestroy, cudaGraphExec_t exec);
FERRY_SIM_API(cudaDeviceGetGraphMemAttribute, int device, cudaGraphMemAttributeType attribute,
              void* value);
FERRY_SIM_API(cudaDeviceSetGraphMemAttribute, int device, cudaGraphMemAttributeType attribute,
              void* value);
FERRY_SIM_API(cudaDeviceGraphMemTrim, int device);

FERRY_SIM_API(cudaStreamBeginCapture, cudaStream_t stream, cudaStreamCaptureMode mode);
FERRY_SIM_API(cudaStreamBeginCaptureToGraph, cudaStream_t stream, cudaGraph_t graph,
              const cudaGraphNode_t* after, const cudaGraphEdgeData* data, size_t count,
              cudaStreamCaptureMode mode);
FERRY_SIM_API(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t* graph);
FERRY_SIM_API(cudaStreamIsCapturing, cudaStream_t stream, cudaStreamCaptureStatus* status);
FERRY_SIM_API(cudaStreamGetCaptureInfo, cudaStream_t stream, cudaStreamCaptureStatus* status,
              unsigned long long* id FERRY_SIM_OR(NULL), cudaGraph_t* graph FERRY_SIM_OR(NULL),
              const cudaGraphNode_t** last FERRY_SIM_OR(NULL),
              const cudaGraphEdgeData** data FERRY_SIM_OR(NULL), size_t* count FERRY_SIM_OR(NULL));
FERRY_SIM_API(cudaStreamUpdateCaptureDependencies, cudaStream_t stream, cudaGraphNode_t* last,
              const cudaGraphEdgeData* data, size_t count, unsigned flags FERRY_SIM_OR(0));
FERRY_SIM_API(cudaThreadExchangeStreamCaptureMode, cudaStreamCaptureMode* mode);

#ifdef __cplusplus
// The forms of CUDA 11 and 12.
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphNode_t*,
                                        char*, size_t) {
  return cudaGraphInstantiate(exec, graph);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphNode_t* node, cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, NULL, NULL};
  const cudaError_t error = cudaGraphExecUpdate(exec, graph, &info);
  if (node) *node = info.errorNode;
  if (result) *result = info.result;
  return error;
}
inline cudaError_t cudaGraphAddNode(FERRY_SIM_NEW_NODE, cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, after, NULL, count, parameters);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, NULL, count);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     size_t* count) {
  return cudaGraphGetEdges(graph, from, to, NULL, count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                size_t* count) {
  return cudaGraphNodeGetDependencies(node, nodes, NULL, count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                  size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, nodes, NULL, count);
}
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                            unsigned long long* id, cudaGraph_t* graph,
                                            const cudaGraphNode_t** last, size_t* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, last, NULL, count);
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* last,
                                                       size_t count, unsigned flags = 0) {
  return cudaStreamUpdateCaptureDependencies(stream, last, NULL, count, flags);
}
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#endif
