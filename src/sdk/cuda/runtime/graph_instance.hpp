#pragma once

#include "sdk/cuda/runtime/graph.hpp"

// An instantiated graph. It is a copy, so later changes to the graph do not affect it.
namespace ferry::cudart {

struct Step;
/// A graph's nodes in topological order.
using Plan = std::vector<Step>;

// NOLINTNEXTLINE(misc-no-recursion): graphs nest.
struct Step {
  std::uint64_t node_id;
  NodeContent content;
  std::vector<std::size_t> after{};  ///< Indices in the plan.
  std::vector<Plan> bodies{};
  bool is_enabled = true;
};

/// Updates the plan with the graph's parameters. It fails if their topology or node types differ.
cudaGraphExecUpdateResultInfo update(Plan& plan, const Graph& graph);

}  // namespace ferry::cudart

struct CUgraphExec_st : ferry::cudart::Registered<CUgraphExec_st> {
  CUgraphExec_st() = default;

  ferry::cudart::Step& step_of(cudaGraphNode_t node);

  ferry::cudart::Plan plan;
  unsigned long long flags = 0;
  /// Includes those of nested graphs.
  std::vector<std::shared_ptr<ferry::cudart::Condition>> conditions;
  /// Each launch waits for the one before, in whichever stream that was.
  std::shared_ptr<ferry::cudart::Point> latest_launch = std::make_shared<ferry::cudart::Point>();
};

namespace ferry::cudart {

using GraphInstance = CUgraphExec_st;

}  // namespace ferry::cudart
