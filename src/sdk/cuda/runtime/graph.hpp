#pragma once

#include <ferry_sim/graphs.h>

#include <atomic>
#include <span>

#include "sdk/cuda/runtime/registered.hpp"
#include "sdk/cuda/runtime/streams.hpp"

// A graph, as a program builds it. As in CUDA, only one thread at a time may use each.
namespace ferry::cudart {

class GraphMemory;

/// The value that a kernel sets and a conditional node reads.
struct Condition : Registered<Condition>, std::enable_shared_from_this<Condition> {
  Condition() = default;

  std::atomic<unsigned> value = 0;
  std::optional<unsigned> initial;  ///< If there is one, each launch starts with it.
};

/// Everything about a node except its edges and its child graphs.
struct NodeContent {
  cudaGraphNodeParams parameters;
  Command command{};
  std::shared_ptr<GraphMemory> memory{};
  std::shared_ptr<Condition> condition{};
  std::shared_ptr<void> arguments{};  ///< What a kernel's parameters point to.
  bool is_cooperative = false;
  check::Stack call = call_for_findings();

  static check::Stack call_for_findings();
};

}  // namespace ferry::cudart

struct CUgraphNode_st : ferry::cudart::Registered<CUgraphNode_st> {
  CUgraphNode_st(cudaGraph_t owner, ferry::cudart::NodeContent what)
      : graph(owner), content(std::move(what)) {}

  static inline std::atomic<std::uint64_t> next_id = 1;

  cudaGraph_t graph;
  ferry::cudart::NodeContent content;
  std::vector<cudaGraphNode_t> after;
  /// A child graph, or a conditional node's branches.
  std::vector<std::unique_ptr<CUgraph_st>> bodies;
  std::vector<cudaGraph_t> body_handles;
  const std::uint64_t id = next_id++;
  std::uint64_t original_id = 0;  ///< In a clone, the id of the node that this one was copied from.
};

struct CUgraph_st : ferry::cudart::Registered<CUgraph_st> {
  CUgraph_st() = default;

  /// Returns the handles as a list. Refuses a node that belongs to another graph, or that appears
  /// twice.
  std::vector<cudaGraphNode_t> own(const cudaGraphNode_t* handles, std::size_t count) const;
  CUgraphNode_st& add(ferry::cudart::NodeContent content, std::vector<cudaGraphNode_t> after);
  std::unique_ptr<CUgraph_st> clone() const;
  /// CUDA does not clone a graph that has memory nodes, or remove its nodes or edges.
  bool has_memory_nodes() const;

  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;  ///< In the order in which they were added.
  std::vector<std::shared_ptr<ferry::cudart::Condition>> conditions;
  bool is_body = false;
  std::weak_ptr<void> only_instance;  ///< The live instance, if the graph may have only one.
};

namespace ferry::cudart {

using Graph = CUgraph_st;
using GraphNode = CUgraphNode_st;

}  // namespace ferry::cudart
