// A graph's nodes run one after another, in the stream of its launch. A checker is told only of the
// edges, so it finds a race between two nodes that a GPU could run together.
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/events.hpp"
#include "sdk/cuda/runtime/graph_instance.hpp"
#include "sdk/cuda/runtime/graph_memory.hpp"
#include "sdk/cuda/runtime/routines.hpp"

// NOLINTBEGIN(misc-no-recursion): graphs nest.
namespace ferry::cudart {
namespace {

/// Calls visit(body) as the condition decides. Each call has finished its body when it returns.
void for_each_chosen_body(const Step& step, const auto& visit) {
  const std::atomic<unsigned>& value = step.content.condition->value;
  const cudaGraphConditionalNodeType type = step.content.parameters.conditional.type;
  if (type == cudaGraphCondTypeWhile) {
    while (value != 0 && sticky_error() == cudaSuccess) visit(step.bodies.front());
    return;
  }
  const unsigned branch = type == cudaGraphCondTypeSwitch ? value.load() : unsigned{value == 0};
  if (branch < step.bodies.size()) visit(step.bodies[branch]);
}

/// Runs a step and its bodies directly. It is called from a stream's command, and only when there
/// is no checker.
void run_now(const Step& step) {
  const auto run_all = [](const Plan& plan) { std::ranges::for_each(plan, run_now); };
  if (step.content.condition) return for_each_chosen_body(step, run_all);
  std::ranges::for_each(step.bodies, run_all);
  if (step.is_enabled && step.content.command.work) step.content.command.work(nullptr);
}

class GraphLaunch {
 public:
  GraphLaunch(cudaStream_t stream, check::OperationPtr launch)
      : stream_(stream), launch_(std::move(launch)) {}

  /// Returns the point after all its steps.
  Point submit(const Plan& plan, const Point& start) const {
    Before ends;
    for (const Step& step : plan) {
      Before before{start.operation};
      for (const std::size_t earlier : step.after) before.push_back(ends[earlier]);
      ends.push_back(submit(step, std::move(before)).operation);
    }
    ends.push_back(start.operation);
    return submit({}, {}, ends);
  }

 private:
  using Before = std::vector<check::OperationPtr>;

  Point submit(const Step& step, Before before) const {
    const NodeContent& node = step.content;
    switch (node.parameters.type) {
      case cudaGraphNodeTypeGraph: return submit(step.bodies.front(), submit({}, {}, before));
      case cudaGraphNodeTypeConditional: return submit_conditional(step, before);
      case cudaGraphNodeTypeEventRecord:
        return record_event(node.parameters.eventRecord.event, [&](Command command) {
          return submit(std::move(command), {}, before);
        });
      case cudaGraphNodeTypeWaitEvent: {
        const Point awaited = point_of(node.parameters.eventWait.event);
        if (awaited.operation) before.push_back(awaited.operation);
        return submit({}, {}, before, awaited.mark);
      }
      default:
        if (node.memory) node.memory->set_live(node.parameters.type == cudaGraphNodeTypeMemAlloc);
        return submit(step.is_enabled ? node.command : Command{}, node.call, before);
    }
  }

  /// The checker has to be told of each node as it is submitted, so in a checked build the host
  /// waits for the condition's value.
  Point submit_conditional(const Step& step, const Before& before) const {
    if (!launch_) return submit({{}, [step](const auto&) { run_now(step); }}, {}, before);
    Point end = submit({}, {}, before);
    end.mark.reach();
    for_each_chosen_body(step, [&](const Plan& body) {
      end = submit(body, end);
      end.mark.reach();
    });
    return end;
  }

  Point submit(Command command, const check::Stack& call, const Before& before,
               const sdk::Mark& after = {}) const {
    const check::OperationPtr operation =
        launch_ ? checker()->operations().submit_node(*launch_, before, command.function, call)
                : nullptr;
    return enqueue_as(operation, stream_, std::move(command), after);
  }

  cudaStream_t stream_;
  check::OperationPtr launch_;
};

/// An allocation node needs its memory free, and a free node needs it allocated.
void require_memory_in_order(const GraphInstance& instance) {
  const bool frees_first = (instance.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  std::map<const GraphMemory*, bool> will_be_live;
  for (const Step& step : instance.plan) {
    const GraphMemory* const memory = step.content.memory.get();
    if (!memory) continue;
    const bool allocates = step.content.parameters.type == cudaGraphNodeTypeMemAlloc;
    bool& is_live = will_be_live.try_emplace(memory, memory->is_live()).first->second;
    if (is_live == allocates && !(allocates && frees_first)) {
      report_bad_call("cudaGraphLaunch",
                      allocates ? "what it allocated in its last launch has not been freed"
                                : "it would free memory that is not allocated",
                      "Each allocation of a graph needs one free, in a graph or in a stream.");
      throw Refusal{cudaErrorInvalidValue};
    }
    is_live = allocates;
  }
}

}  // namespace
}  // namespace ferry::cudart
// NOLINTEND(misc-no-recursion)

using namespace ferry::cudart;

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return call([&] {
    forbid_in_capture(stream);
    // A failed instantiation has a finding of its own.
    if (exec && !GraphInstance::exists(exec))
      report_bad_call("cudaGraphLaunch", "its graph was never instantiated, or has been destroyed");
    const GraphInstance& instance = GraphInstance::at(exec);
    require_memory_in_order(instance);
    const auto reset = [conditions = instance.conditions](const auto&) {
      for (const auto& each : conditions) each->value = each->initial.value_or(each->value);
    };
    const Point start = enqueue(stream, {{}, reset}, *instance.latest_launch);
    const Point end = GraphLaunch(stream, start.operation).submit(instance.plan, start);
    // This empty command keeps the conditions alive for as long as a kernel may set them.
    *instance.latest_launch =
        enqueue(stream, {{}, [kept = instance.conditions](const auto&) {}}, {{}, end.operation});
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return call([&] {
    GraphInstance::at(exec);
    require_stream(stream);
  });
}
