#pragma once

#include "check/engine.hpp"

namespace ferry::check {

/// The events about work in streams that a runtime sends to the checker. The runtime submits an
/// operation, reports what it does, and must then end it. Any thread may call.
class Operations {
 public:
  explicit Operations(Engine& engine) : engine_(engine), context_(engine.context()) {}

  OperationPtr submit(StreamId stream, bool is_blocking, std::string_view function,
                      const Operation* after = nullptr);
  /// Submits a node of the graph that `launch` began. `call` is the call that created the node.
  OperationPtr submit_node(const Operation& launch, std::span<const OperationPtr> after,
                           std::string_view function, const Stack& call);
  void end(const Operation& operation);
  /// Records that the host has waited for the operation, or for all operations if it is null.
  void host_waits_for(const Operation* operation);
  void host_waits_for_all_before(Operation& operation);
  void host_waits_for_stream(StreamId stream, bool is_blocking);

  void allocated_in_stream(const OperationPtr& operation, const void* start);
  /// Marks the allocation as freed but keeps its memory, since a graph's allocation has the same
  /// address in every launch.
  void freed_in_stream(const OperationPtr& operation, const void* start);
  /// Returns whether the memory is stream-ordered, so that freeing it waits for nothing. If so, it
  /// also checks the free against work that may still use the memory.
  bool frees_at_once(const void* start, std::string_view function);
  void refuse_copy(std::string_view function, std::string_view refusal);
  void transferred(const OperationPtr& operation, const Transfer& transfer);
  /// Checks and records a routine's use of an operand. The routine goes on to use the operand
  /// unless the verdict is `forbidden`.
  Verdict use(const OperationPtr& routine, const RoutineOperand& operand);

  void describe_launch(const OperationPtr& operation, const executor::Launch& launch);
  void refuse_launch(const executor::Launch& launch, std::string_view refusal);
  /// Makes the observer of the operation's launch, or of a child launch that its kernel has made.
  std::unique_ptr<executor::Observer> observe(const OperationPtr& operation,
                                              const executor::Launch& launch);

 private:
  void take_arguments(const OperationPtr& operation, const executor::Launch& launch);
  void show_write_of_all(const OperationPtr& operation, AllocationRecord& allocation);

  Engine& engine_;
  Context& context_;
};

}  // namespace ferry::check
