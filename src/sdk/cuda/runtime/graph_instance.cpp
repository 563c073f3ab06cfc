#include "sdk/cuda/runtime/graph_instance.hpp"

#include <algorithm>
#include <unordered_map>

#include "sdk/cuda/runtime/unsupported.hpp"

// NOLINTBEGIN(misc-no-recursion): graphs nest.
namespace ferry::cudart {
namespace {

/// Sorts the nodes topologically, taking the oldest ready node first. Refuses a cycle.
std::vector<cudaGraphNode_t> in_order(const Graph& graph) {
  std::unordered_map<cudaGraphNode_t, std::vector<cudaGraphNode_t>> followers;
  std::unordered_map<cudaGraphNode_t, std::size_t> waits;
  std::map<std::uint64_t, cudaGraphNode_t> ready;
  for (const auto& node : graph.nodes) {
    for (cudaGraphNode_t earlier : node->after) followers[earlier].push_back(node.get());
    waits[node.get()] = node->after.size();
    if (node->after.empty()) ready[node->id] = node.get();
  }
  std::vector<cudaGraphNode_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).mapped());
    for (cudaGraphNode_t follower : followers[order.back()]) {
      if (--waits[follower] == 0) ready[follower->id] = follower;
    }
  }
  require(order.size() == graph.nodes.size());
  return order;
}

/// Returns whether the plan has only work for the device, which is all that a conditional node may
/// hold.
bool is_work_of_device(const Plan& plan) {
  return std::ranges::all_of(plan, [](const Step& step) {
    const cudaGraphNodeType type = step.content.parameters.type;
    return type != cudaGraphNodeTypeHost && type != cudaGraphNodeTypeWaitEvent &&
           type != cudaGraphNodeTypeEventRecord &&
           std::ranges::all_of(step.bodies, is_work_of_device);
  });
}

Plan plan_of(const Graph& graph) {
  Plan plan;
  std::unordered_map<cudaGraphNode_t, std::size_t> places;
  for (cudaGraphNode_t node : in_order(graph)) {
    const cudaGraphNodeType type = node->content.parameters.type;
    require(!graph.is_body || !node->content.memory, cudaErrorNotSupported);
    places[node] = plan.size();
    Step step{node->id, node->content};
    for (cudaGraphNode_t earlier : node->after) step.after.push_back(places[earlier]);
    std::ranges::sort(step.after);
    for (const auto& body : node->bodies) step.bodies.push_back(plan_of(*body));
    require(type != cudaGraphNodeTypeConditional ||
            std::ranges::all_of(step.bodies, is_work_of_device));
    plan.push_back(std::move(step));
  }
  return plan;
}

void gather_conditions(const Graph& graph, std::vector<std::shared_ptr<Condition>>& all) {
  all.insert(all.end(), graph.conditions.begin(), graph.conditions.end());
  for (const auto& node : graph.nodes) {
    for (const auto& body : node->bodies) gather_conditions(*body, all);
  }
}

/// Checks that two plans have the same shape, and copies each old step's id and enabled state to
/// the fresh step.
cudaGraphExecUpdateResultInfo pair_up(const Plan& old, Plan& fresh, const Graph& graph) {
  if (old.size() != fresh.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  const std::vector<cudaGraphNode_t> nodes = in_order(graph);
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (old[i].content.parameters.type != fresh[i].content.parameters.type)
      return {cudaGraphExecUpdateErrorNodeTypeChanged, nodes[i], nullptr};
    if (old[i].after != fresh[i].after || old[i].bodies.size() != fresh[i].bodies.size())
      return {cudaGraphExecUpdateErrorTopologyChanged, nodes[i], nullptr};
    for (std::size_t body = 0; body < old[i].bodies.size(); ++body) {
      const auto info =
          pair_up(old[i].bodies[body], fresh[i].bodies[body], *nodes[i]->bodies[body]);
      if (info.result != cudaGraphExecUpdateSuccess) return info;
    }
    fresh[i].node_id = old[i].node_id;
    fresh[i].is_enabled = old[i].is_enabled;
  }
  return {};
}

Step* find_step(Plan& plan, std::uint64_t node_id) {
  for (Step& step : plan) {
    if (step.node_id == node_id) return &step;
    for (Plan& body : step.bodies) {
      if (Step* const found = find_step(body, node_id)) return found;
    }
  }
  return nullptr;
}

}  // namespace

cudaGraphExecUpdateResultInfo update(Plan& plan, const Graph& graph) {
  Plan fresh = plan_of(graph);
  const cudaGraphExecUpdateResultInfo info = pair_up(plan, fresh, graph);
  if (info.result == cudaGraphExecUpdateSuccess) plan = std::move(fresh);
  return info;
}

}  // namespace ferry::cudart
// NOLINTEND(misc-no-recursion)

using namespace ferry::cudart;

Step& CUgraphExec_st::step_of(cudaGraphNode_t node) {
  return out(find_step(plan, GraphNode::at(node).id));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                 unsigned long long flags) {
  return call([&] {
    require(exec && flags < 16);
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
      refuse_call("graphs that a kernel launches", "cudaGraphInstantiateFlagDeviceLaunch");
    auto instance = std::make_unique<GraphInstance>();
    instance->plan = plan_of(Graph::at(graph));
    instance->flags = flags;
    gather_conditions(*graph, instance->conditions);
    // Two instances would share the graph's memory or its conditions.
    const bool is_exclusive = graph->has_memory_nodes() || !instance->conditions.empty();
    require(graph->only_instance.expired(), cudaErrorNotSupported);
    if (is_exclusive) graph->only_instance = instance->latest_launch;
    *exec = instance.release();
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* how) {
  if (!how) return note(cudaErrorInvalidValue);
  const cudaError_t error = cudaGraphInstantiate(exec, graph, how->flags);
  how->errNode_out = nullptr;
  how->result_out = error == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  return error;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long* flags) {
  return call([&] { out(flags) = GraphInstance::at(exec).flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return call([&] {
    require(result);
    *result = update(GraphInstance::at(exec).plan, Graph::at(graph));
    require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    exec->conditions.clear();
    gather_conditions(*graph, exec->conditions);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                    unsigned is_enabled) {
  return call([&] {
    Step& step = GraphInstance::at(exec).step_of(node);
    require(step.content.parameters.type <= cudaGraphNodeTypeMemset);
    step.is_enabled = is_enabled != 0;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                    unsigned* is_enabled) {
  return call([&] { out(is_enabled) = GraphInstance::at(exec).step_of(node).is_enabled ? 1 : 0; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return call([&] { delete &GraphInstance::at(exec); });
}
