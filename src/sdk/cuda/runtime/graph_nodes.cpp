// Each kind of node: adding it to a graph, and reading and changing its parameters.
#include "sdk/cuda/runtime/callbacks.hpp"
#include "sdk/cuda/runtime/events.hpp"
#include "sdk/cuda/runtime/graph_instance.hpp"
#include "sdk/cuda/runtime/graph_memory.hpp"
#include "sdk/cuda/runtime/launch.hpp"
#include "sdk/cuda/runtime/transfers.hpp"

using namespace ferry::cudart;

namespace {

Condition& condition_at(cudaGraphConditionalHandle handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA makes this handle a number.
  return Condition::at(reinterpret_cast<Condition*>(handle));
}

NodeContent conditional_node(const cudaGraphNodeParams& parameters) {
  const auto& [handle, type, size, bodies] = parameters.conditional;
  require(size != 0 &&
          (type == cudaGraphCondTypeSwitch || (type == cudaGraphCondTypeIf && size <= 2) ||
           (type == cudaGraphCondTypeWhile && size == 1)));
  return {.parameters = parameters, .condition = condition_at(handle).shared_from_this()};
}

NodeContent content_of(const cudaGraphNodeParams& parameters, bool is_cooperative = false) {
  switch (parameters.type) {
    case cudaGraphNodeTypeKernel: return kernel_node(parameters.kernel, is_cooperative);
    case cudaGraphNodeTypeMemcpy: return copy_node(parameters.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return fill_node(parameters.memset);
    case cudaGraphNodeTypeHost: return host_node(parameters.host);
    case cudaGraphNodeTypeMemAlloc: return allocation_node(parameters.alloc, "the allocation node");
    case cudaGraphNodeTypeMemFree: return free_node(parameters.free.dptr, "the free node");
    case cudaGraphNodeTypeConditional: return conditional_node(parameters);
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
      require_event(parameters.eventRecord.event);
      return {parameters};
    case cudaGraphNodeTypeGraph:
    case cudaGraphNodeTypeEmpty: return {parameters};
    default: throw Refusal{cudaErrorInvalidValue};
  }
}

std::vector<std::unique_ptr<Graph>> bodies_for(const cudaGraphNodeParams& parameters) {
  std::vector<std::unique_ptr<Graph>> bodies;
  if (parameters.type == cudaGraphNodeTypeGraph)
    bodies.push_back(Graph::at(parameters.graph.graph).clone());
  while (parameters.type == cudaGraphNodeTypeConditional &&
         bodies.size() < parameters.conditional.size)
    bodies.push_back(std::make_unique<Graph>());
  for (const auto& body : bodies) body->is_body = true;
  return bodies;
}

/// Adds a node, and fills in the output members of `parameters`.
void add_node(FERRY_SIM_NEW_NODE, cudaGraphNodeParams& parameters) {
  std::vector<cudaGraphNode_t> earlier = Graph::at(graph).own(after, count);
  require(node);
  auto bodies = bodies_for(parameters);
  GraphNode& added = graph->add(content_of(parameters), std::move(earlier));
  added.bodies = std::move(bodies);
  for (const auto& body : added.bodies) added.body_handles.push_back(body.get());
  if (added.content.condition) parameters.conditional.phGraph_out = added.body_handles.data();
  if (parameters.type == cudaGraphNodeTypeMemAlloc) parameters = added.content.parameters;
  *node = &added;
}

NodeContent changed(const NodeContent& old, const cudaGraphNodeParams& parameters) {
  require(old.parameters.type == parameters.type && !old.memory && !old.condition);
  return content_of(parameters, old.is_cooperative);
}

void change_node(cudaGraphNode_t node, const cudaGraphNodeParams& parameters) {
  NodeContent content = changed(GraphNode::at(node).content, parameters);
  node->bodies = bodies_for(parameters);
  node->content = std::move(content);
}

void change_step(cudaGraphExec_t exec, cudaGraphNode_t node,
                 const cudaGraphNodeParams& parameters) {
  Step& step = GraphInstance::at(exec).step_of(node);
  NodeContent content = changed(step.content, parameters);
  if (parameters.type == cudaGraphNodeTypeGraph)
    require(update(step.bodies.front(), Graph::at(parameters.graph.graph)).result ==
            cudaGraphExecUpdateSuccess);
  step.content = std::move(content);
}

const cudaGraphNodeParams& parameters_of(cudaGraphNode_t node, cudaGraphNodeType type) {
  require(GraphNode::at(node).content.parameters.type == type);
  return node->content.parameters;
}

cudaGraphNodeParams of_copy(const cudaMemcpy3DParms& copy) {
  return {.type = cudaGraphNodeTypeMemcpy, .memcpy = {0, {}, copy}};
}

cudaGraphNodeParams of_bytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return of_copy(volume_of(flat(to, bytes), flat(from, bytes), {bytes, 1, 1}, kind));
}

}  // namespace

// Defines the three functions of one kind of node, from an expression for its parameters.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_NODE(add, set, expression, ...)                                               \
  cudaError_t cudaGraphAdd##add(FERRY_SIM_NEW_NODE, __VA_ARGS__) {                          \
    return call([&] {                                                                       \
      cudaGraphNodeParams parameters = expression;                                          \
      add_node(node, graph, after, count, parameters);                                      \
    });                                                                                     \
  }                                                                                         \
  cudaError_t cudaGraph##set(cudaGraphNode_t node, __VA_ARGS__) {                           \
    return call([&] { change_node(node, expression); });                                    \
  }                                                                                         \
  cudaError_t cudaGraphExec##set(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__) { \
    return call([&] { change_step(exec, node, expression); });                              \
  }
#define FERRY_AS(kind, member, ...) \
  (cudaGraphNodeParams{.type = cudaGraphNodeType##kind, .member = __VA_ARGS__})
// NOLINTEND(bugprone-macro-parentheses)

FERRY_NODE(KernelNode, KernelNodeSetParams, FERRY_AS(Kernel, kernel, out(kernel)),
           const cudaKernelNodeParams* kernel)
FERRY_NODE(MemcpyNode, MemcpyNodeSetParams, of_copy(out(copy)), const cudaMemcpy3DParms* copy)
FERRY_NODE(MemcpyNode1D, MemcpyNodeSetParams1D, of_bytes(to, from, bytes, kind), void* to,
           const void* from, size_t bytes, cudaMemcpyKind kind)
FERRY_NODE(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
           of_bytes(in_variable(symbol, bytes, offset).start, from, bytes, kind),
           const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
FERRY_NODE(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
           of_bytes(to, in_variable(symbol, bytes, offset).start, bytes, kind), void* to,
           const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
FERRY_NODE(MemsetNode, MemsetNodeSetParams, FERRY_AS(Memset, memset, out(fill)),
           const cudaMemsetParams* fill)
FERRY_NODE(HostNode, HostNodeSetParams, FERRY_AS(Host, host, out(host)),
           const cudaHostNodeParams* host)
FERRY_NODE(ChildGraphNode, ChildGraphNodeSetParams, FERRY_AS(Graph, graph, {child}),
           cudaGraph_t child)
FERRY_NODE(EventRecordNode, EventRecordNodeSetEvent, FERRY_AS(EventRecord, eventRecord, {event}),
           cudaEvent_t event)
FERRY_NODE(EventWaitNode, EventWaitNodeSetEvent, FERRY_AS(WaitEvent, eventWait, {event}),
           cudaEvent_t event)

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData*, size_t count,
                             cudaGraphNodeParams* parameters) {
  return call([&] { add_node(node, graph, after, count, out(parameters)); });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return call([&] { change_node(node, out(parameters)); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return call([&] { change_step(exec, node, out(parameters)); });
}

cudaError_t cudaGraphAddEmptyNode(FERRY_SIM_NEW_NODE) {
  auto parameters = FERRY_AS(Empty, reserved, {});
  return cudaGraphAddNode(node, graph, after, count, &parameters);
}

cudaError_t cudaGraphAddMemAllocNode(FERRY_SIM_NEW_NODE, cudaMemAllocNodeParams* wanted) {
  return call([&] {
    auto parameters = FERRY_AS(MemAlloc, alloc, out(wanted));
    add_node(node, graph, after, count, parameters);
    wanted->dptr = parameters.alloc.dptr;
  });
}

cudaError_t cudaGraphAddMemFreeNode(FERRY_SIM_NEW_NODE, void* pointer) {
  auto parameters = FERRY_AS(MemFree, free, {pointer});
  return cudaGraphAddNode(node, graph, after, count, &parameters);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call([&] { out(type) = GraphNode::at(node).content.parameters.type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* kernel) {
  return call([&] {
    // A library's routine counts as a kernel node, but has no kernel parameters to return.
    require(parameters_of(node, cudaGraphNodeTypeKernel).kernel.func,
            cudaErrorInvalidDeviceFunction);
    out(kernel) = node->content.parameters.kernel;
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return call([&] { out(copy) = parameters_of(node, cudaGraphNodeTypeMemcpy).memcpy.copyParams; });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return call([&] { out(fill) = parameters_of(node, cudaGraphNodeTypeMemset).memset; });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* host) {
  return call([&] { out(host) = parameters_of(node, cudaGraphNodeTypeHost).host; });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* wanted) {
  return call([&] { out(wanted) = parameters_of(node, cudaGraphNodeTypeMemAlloc).alloc; });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call(
      [&] { out(event) = parameters_of(node, cudaGraphNodeTypeEventRecord).eventRecord.event; });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call(
      [&] { out(event) = parameters_of(node, cudaGraphNodeTypeWaitEvent).eventWait.event; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return call([&] {
    parameters_of(node, cudaGraphNodeTypeGraph);
    out(child) = node->bodies.front().get();
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return call([&] {
    const cudaKernelNodeParams& kernel = parameters_of(node, cudaGraphNodeTypeKernel).kernel;
    require_supported({attribute, out(value)});
    if (attribute == cudaKernelNodeAttributeCooperative)
      node->content = kernel_node(kernel, value->cooperative != 0);
  });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned initial, unsigned flags) {
  return call([&] {
    require(handle && flags <= cudaGraphCondAssignDefault);
    Condition& condition = *Graph::at(graph).conditions.emplace_back(std::make_shared<Condition>());
    if (flags != 0) condition.initial = initial;
    *handle = reinterpret_cast<cudaGraphConditionalHandle>(&condition);
  });
}

cudaError_t cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  return call([&] { condition_at(handle).value = value; });
}
