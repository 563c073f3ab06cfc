#include "check/operations.hpp"

#include <utility>

#include "check/launch_observer.hpp"
#include "core/element.hpp"

namespace ferry::check {
namespace {

void describe(Operation& operation, const executor::Launch& launch) {
  operation.function = "the launch";
  operation.kernel = executor::name_of(*launch.kernel);
  operation.grid = launch.configuration.grid;
  operation.block = launch.configuration.block;
  operation.shared_bytes = launch.configuration.shared_bytes;
  operation.is_of_cccl = launch.kernel->is_of_cccl;
}

void list_arguments(Operation& operation, const executor::Launch& launch) {
  for (std::size_t i = 0;
       const ferry_sim::Parameter& parameter : launch.kernel->parameters.items()) {
    if (parameter.role == ferry_sim::Parameter::Role::pointer) {
      operation.arguments.push_back({parameter.name,
                                     load<Address>(&launch.arguments[parameter.offset]), i,
                                     parameter.is_restricted});
      if (!launch.view_bytes.empty()) operation.arguments.back().bytes = launch.view_bytes[i];
    }
    ++i;
  }
}

}  // namespace

OperationPtr Operations::submit(StreamId stream, bool is_blocking, std::string_view function,
                                const Operation* after) {
  const Engine::Guard guard(engine_);
  OperationPtr operation = context_.order.submit(stream, is_blocking, after);
  operation->function = function;
  if (!function.empty()) operation->call = Stack::capture();
  return operation;
}

OperationPtr Operations::submit_node(const Operation& launch, std::span<const OperationPtr> after,
                                     std::string_view function, const Stack& call) {
  const Engine::Guard guard(engine_);
  OperationPtr operation = context_.order.submit_node(after);
  operation->function = function;
  operation->call = call;
  operation->graph_launch = launch.number;
  return operation;
}

void Operations::end(const Operation& operation) {
  const Engine::Guard guard(engine_);
  engine_.tell(&Rule::operation_ended, operation);
  context_.order.note_done();
}

void Operations::host_waits_for(const Operation* operation) {
  const Engine::Guard guard(engine_);
  operation ? context_.order.host_waits_for(operation->clock) : context_.order.host_waits_for_all();
}

void Operations::host_waits_for_stream(StreamId stream, bool is_blocking) {
  const Engine::Guard guard(engine_);
  context_.order.host_waits_for(context_.order.predecessors(stream, is_blocking));
}

void Operations::refuse_copy(std::string_view function, std::string_view refusal) {
  const Engine::Guard guard(engine_);
  engine_.tell(&Rule::copy_refused, function, refusal);
}

void Operations::transferred(const OperationPtr& operation, const Transfer& transfer) {
  const Engine::Guard guard(engine_);
  const auto show_row = [&](Address address, Access::Kind kind) {
    MemoryAccess access{operation, address, transfer.width, kind,
                        context_.allocations.find(address)};
    if (access.allocation) engine_.show(access);
  };
  // A copy that a kernel makes itself has no operation.
  if (operation) {
    transfer.for_each_row([&](std::size_t to, std::size_t from) {
      if (transfer.from) show_row(transfer.from->address() + from, Access::Kind::read);
      show_row(transfer.to.address() + to, Access::Kind::write);
    });
  }
  engine_.tell(&Rule::transferred, operation ? operation : context_.order.host(), transfer);
}

Verdict Operations::use(const OperationPtr& routine, const RoutineOperand& operand) {
  const Engine::Guard guard(engine_);
  const Verdict verdict = engine_.ask(&Rule::operand_requested, routine, operand);
  if (verdict == Verdict::forbidden) return verdict;
  AllocationRecord* const allocation = context_.allocations.find(operand.address());
  const Access::Kind kind =
      operand.use == RoutineOperand::Use::read ? Access::Kind::read : Access::Kind::write;
  operand.for_each_run([&](std::size_t offset, std::size_t bytes) {
    MemoryAccess access{routine, operand.address() + offset, bytes, kind, allocation};
    engine_.show(access);
  });
  engine_.tell(&Rule::operand_used, routine, operand);
  return verdict;
}

void Operations::describe_launch(const OperationPtr& operation, const executor::Launch& launch) {
  const Engine::Guard guard(engine_);
  describe(*operation, launch);
  take_arguments(operation, launch);
}

void Operations::refuse_launch(const executor::Launch& launch, std::string_view refusal) {
  const Engine::Guard guard(engine_);
  const auto operation =
      std::make_shared<Operation>(Operation{.call = Stack::capture(), .is_refused = true});
  describe_launch(operation, launch);
  engine_.tell(&Rule::launch_refused, *operation, *launch.kernel, refusal);
}

std::unique_ptr<executor::Observer> Operations::observe(const OperationPtr& operation,
                                                        const executor::Launch& launch) {
  const Engine::Guard guard(engine_);
  if (!std::exchange(operation->has_begun, true))
    return std::make_unique<LaunchObserver>(engine_, operation, launch);
  const auto child = std::make_shared<Operation>(*operation);
  describe(*child, launch);
  child->arguments.clear();
  child->may_alias = child->has_views = false;
  list_arguments(*child, launch);
  return std::make_unique<LaunchObserver>(engine_, child, launch);
}

/// Lists the launch's pointer arguments, and gives each allocation its parameter's name and element
/// type, which the checker has no other way to learn.
void Operations::take_arguments(const OperationPtr& operation, const executor::Launch& launch) {
  list_arguments(*operation, launch);
  for (Operation::Argument& argument : operation->arguments) {
    AllocationRecord* const allocation = context_.allocations.find(argument.pointer);
    if (!allocation) continue;
    const ferry_sim::Element& element = launch.kernel->parameters.first[argument.parameter].element;
    // If several arguments point into one allocation, it is named after the one at the lowest
    // address.
    const bool is_first =
        std::ranges::none_of(operation->arguments, [&](const Operation::Argument& other) {
          return allocation->holds(other.pointer, 0) && other.pointer < argument.pointer;
        });
    // Ferry's own kernels take every array as bytes, so the user's name and type say more.
    if (!operation->kernel.starts_with("ferry_") || allocation->name.empty()) {
      if (is_first && !allocation->is_variable()) allocation->name = argument.name;
      if (is_first && element.bytes != 0) allocation->element = element_of(element);
    }
    if (!element.is_const && allocation->writer.bytes_stored == 0) allocation->writer = {operation};

    argument.may_alias =
        std::ranges::any_of(operation->arguments, [&](const Operation::Argument& other) {
          return &other != &argument && allocation->holds(other.pointer, 0) &&
                 (other.is_restricted || argument.is_restricted);
        });
    operation->may_alias |= argument.may_alias;
    if (!allocation->parts.empty()) argument.bytes.reset();
    operation->has_views |= argument.bytes && *argument.bytes < allocation->bytes;
  }
}

void Operations::allocated_in_stream(const OperationPtr& operation, const void* start) {
  const Engine::Guard guard(engine_);
  AllocationRecord* const allocation = context_.allocations.find(reinterpret_cast<Address>(start));
  if (!allocation || allocation->is_released()) return;
  allocation->is_stream_ordered = operation->allocates = true;
  allocation->freed.reset();
  allocation->writer = {};
  resize(*allocation, allocation->bytes);
  show_write_of_all(operation, *allocation);
}

void Operations::freed_in_stream(const OperationPtr& operation, const void* start) {
  const Engine::Guard guard(engine_);
  AllocationRecord* const allocation =
      context_.allocations.holding(reinterpret_cast<Address>(start), 0);
  if (!allocation) return;
  operation->frees = true;
  show_write_of_all(operation, *allocation);
  allocation->freed = operation->call;
}

void Operations::show_write_of_all(const OperationPtr& operation, AllocationRecord& allocation) {
  MemoryAccess access{operation, allocation.start, allocation.bytes, Access::Kind::write,
                      &allocation};
  engine_.show(access);
}

bool Operations::frees_at_once(const void* start, std::string_view function) {
  const Engine::Guard guard(engine_);
  AllocationRecord* const allocation =
      context_.allocations.holding(reinterpret_cast<Address>(start), 0);
  if (!allocation || !allocation->is_stream_ordered) return false;
  const auto call = std::make_shared<Operation>(*context_.order.host());
  call->function = function;
  call->call = Stack::capture();
  call->frees = true;
  show_write_of_all(call, *allocation);
  engine_.tell(&Rule::operation_ended, *call);
  return true;
}

void Operations::host_waits_for_all_before(Operation& operation) {
  const Engine::Guard guard(engine_);
  operation.outlasts_its_call = true;
  Clock before = operation.clock;
  before.add(operation.stream, operation.number - 1);
  context_.order.host_waits_for(before);
}

}  // namespace ferry::check
