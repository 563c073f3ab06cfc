// Graphs and their edges.
#include "sdk/cuda/runtime/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "sdk/cuda/runtime/checked_process.hpp"

using namespace ferry::cudart;

namespace {

std::vector<cudaGraphNode_t> nodes_where(const Graph& graph, const auto& is_wanted) {
  std::vector<cudaGraphNode_t> found;
  for (const auto& node : graph.nodes) {
    if (is_wanted(*node)) found.push_back(node.get());
  }
  return found;
}

/// Copies the list into the caller's array `room`. If that is null, it gives only the count.
void give_list(const std::vector<cudaGraphNode_t>& list, cudaGraphNode_t* room,
               cudaGraphEdgeData* data, size_t* count) {
  const size_t capacity = room ? out(count) : 0;
  out(count) = room ? std::min(capacity, list.size()) : list.size();
  if (!room) return;
  std::fill(std::copy_n(list.begin(), *count, room), room + capacity, nullptr);
  if (data) std::fill_n(data, capacity, cudaGraphEdgeData{});
}

cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         size_t count, bool adds) {
  return call([&] {
    require(!Graph::at(graph).has_memory_nodes() || adds, cudaErrorNotSupported);
    require(count == 0 || (from && to));
    for (size_t i = 0; i < count; ++i) {
      graph->own(std::array{from[i], to[i]}.data(), 2);
      require((std::ranges::count(to[i]->after, from[i]) == 0) == adds);
    }
    for (size_t i = 0; i < count; ++i) {
      std::erase(to[i]->after, from[i]);
      if (adds) to[i]->after.push_back(from[i]);
    }
  });
}

}  // namespace

ferry::check::Stack NodeContent::call_for_findings() {
  return checker() ? ferry::check::Stack::capture() : ferry::check::Stack{};
}

std::vector<cudaGraphNode_t> CUgraph_st::own(const cudaGraphNode_t* handles,
                                             std::size_t count) const {
  require(handles || count == 0);
  std::vector<cudaGraphNode_t> list(handles, handles + count);
  for (cudaGraphNode_t handle : list) require(GraphNode::at(handle).graph == this);
  require(std::set(list.begin(), list.end()).size() == count);
  return list;
}

CUgraphNode_st& CUgraph_st::add(NodeContent content, std::vector<cudaGraphNode_t> after) {
  GraphNode& node = *nodes.emplace_back(std::make_unique<GraphNode>(this, std::move(content)));
  node.after = std::move(after);
  return node;
}

// NOLINTNEXTLINE(misc-no-recursion): graphs nest.
std::unique_ptr<CUgraph_st> CUgraph_st::clone() const {
  require(!has_memory_nodes(), cudaErrorNotSupported);
  auto copy = std::make_unique<Graph>();
  std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
  for (const auto& node : nodes) {
    require(!node->content.condition, cudaErrorNotSupported);
    GraphNode& twin = copy->add(node->content, node->after);
    twin.original_id = node->id;
    for (const auto& body : node->bodies) twin.bodies.emplace_back(body->clone())->is_body = true;
    twins[node.get()] = &twin;
  }
  for (const auto& twin : copy->nodes) {
    for (cudaGraphNode_t& earlier : twin->after) earlier = twins[earlier];
  }
  return copy;
}

bool CUgraph_st::has_memory_nodes() const {
  return std::ranges::any_of(nodes,
                             [](const auto& node) { return node->content.memory != nullptr; });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call([&] {
    require(graph && flags == 0);
    *graph = new Graph;
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call([&] {
    require(clone);
    *clone = Graph::at(graph).clone().release();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&] {
    require(!Graph::at(graph).is_body);
    delete graph;
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call([&] {
    Graph& graph = *GraphNode::at(node).graph;
    require(!graph.has_memory_nodes(), cudaErrorNotSupported);
    for (const auto& other : graph.nodes) std::erase(other->after, node);
    std::erase_if(graph.nodes, [&](const auto& each) { return each.get() == node; });
  });
}

/// The edges' data is ignored. It can only let a kernel start earlier, which none does here.
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                     size_t count) {
  return change_edges(graph, from, to, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                        size_t count) {
  return change_edges(graph, from, to, count, false);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call([&] {
    give_list(nodes_where(Graph::at(graph), [](const GraphNode&) { return true; }), nodes, nullptr,
              count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  const auto is_root = [](const GraphNode& node) { return node.after.empty(); };
  return call([&] { give_list(nodes_where(Graph::at(graph), is_root), nodes, nullptr, count); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* data, size_t* count) {
  return call([&] {
    std::vector<cudaGraphNode_t> starts;
    std::vector<cudaGraphNode_t> ends;
    for (const auto& node : Graph::at(graph).nodes) {
      starts.insert(starts.end(), node->after.begin(), node->after.end());
      ends.resize(starts.size(), node.get());
    }
    require(count && !from == !to);
    size_t capacity = from ? *count : 0;
    give_list(starts, from, data, &capacity);
    give_list(ends, to, data, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* data, size_t* count) {
  return call([&] { give_list(GraphNode::at(node).after, nodes, data, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* data, size_t* count) {
  const auto follows = [&](const GraphNode& other) {
    return std::ranges::count(other.after, node) != 0;
  };
  return call(
      [&] { give_list(nodes_where(*GraphNode::at(node).graph, follows), nodes, data, count); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node,
                                     cudaGraph_t clone) {
  return call([&] {
    const std::uint64_t id = GraphNode::at(node).id;
    const auto twins = nodes_where(Graph::at(clone),
                                   [&](const GraphNode& each) { return each.original_id == id; });
    require(!twins.empty());
    out(found) = twins.front();
  });
}

/// Writes only the nodes and the edges, whatever the flags ask for.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return call([&] {
    const auto& nodes = Graph::at(graph).nodes;
    require(path);
    std::ofstream file(path);
    file << "digraph dot {\n";
    for (const auto& node : nodes) {
      file << fmt::format("{} [label=\"{}\"];\n", node->id, node->content.command.function);
      for (cudaGraphNode_t earlier : node->after)
        file << fmt::format("{} -> {};\n", earlier->id, node->id);
    }
    require(!(file << "}\n").flush().fail(), cudaErrorOperatingSystem);
  });
}
