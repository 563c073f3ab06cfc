#include "check/checker.hpp"

#include <algorithm>
#include <utility>

#include "check/wording.hpp"
#include "executor/executor.hpp"

namespace ferry::check {
namespace {

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace

void Checker::unseal(const AllocationRecord* allocation) const {
  if (unseal_memory && allocation && allocation->space == Space::device)
    unseal_memory(allocation->data());
}

void* Checker::allocate(Space space, std::size_t bytes) {
  const Engine::Guard guard(engine_);
  const AllocationRecord* const allocation = context_.allocations.allocate(space, bytes);
  return allocation ? allocation->data() : nullptr;
}

void Checker::release(const void* start) {
  const Engine::Guard guard(engine_);
  AllocationRecord* const allocation = context_.allocations.find(address_of(start));
  if (!allocation || allocation->is_released()) return;
  if (allocation->space == Space::pinned)
    engine_.tell(&Rule::host_freed, allocation->start, allocation->bytes);
  unseal(allocation);
  context_.allocations.release(*allocation);
}

bool Checker::release_in_kernel(const void* start) {
  const Engine::Guard guard(engine_);
  AllocationRecord* const allocation = context_.allocations.holding(address_of(start), 0);
  if (!allocation || allocation->data() != start || allocation->space != Space::kernel_heap)
    return false;
  context_.allocations.release(*allocation);
  return true;
}

bool Checker::has_allocated(const void* address) const {
  return allocations.holds(address_of(address));
}

void Checker::vet_result(const void* result) {
  const Engine::Guard guard(engine_);
  engine_.tell(&Rule::allocation_requested, address_of(result));
  unseal(context_.allocations.find(address_of(result)));
}

void Checker::adopt(Space space, const void* start, std::size_t bytes) {
  const Engine::Guard guard(engine_);
  AllocationRecord& allocation = context_.allocations.adopt(space, address_of(start), bytes);
  allocation.made = Stack::capture();
}

void Checker::add_variable(const ferry_sim::Variable& variable, const void* shadow) {
  using enum ferry_sim::Variable::Space;
  const Engine::Guard guard(engine_);
  const auto add = [&](Space space, const void* start) {
    describe_variable(context_.allocations.adopt(space, address_of(start), variable.bytes),
                      variable);
  };
  if (variable.bytes == 0) return;
  add(variable.space == managed   ? Space::managed_variable
      : variable.space == literal ? Space::literal
                                  : Space::variable,
      variable.address);
  if (shadow && shadow != variable.address) add(Space::variable_shadow, shadow);
}

void Checker::divide(const void* start, std::vector<ferry_sim::Range> parts) {
  const Engine::Guard guard(engine_);
  context_.allocations.find(address_of(start))->parts = std::move(parts);
}

void Checker::describe(const void* start, std::string_view title, std::size_t element_bytes,
                       bool is_written) {
  const Engine::Guard guard(engine_);
  AllocationRecord& allocation = *context_.allocations.find(address_of(start));
  allocation.title = title;
  allocation.element = {{}, element_bytes, element_bytes, true};
  allocation.written.assign(0, allocation.bytes, is_written);
}

void Checker::note_pitch(const void* start, std::size_t row_bytes, std::size_t pitch) {
  const Engine::Guard guard(engine_);
  if (AllocationRecord* const allocation = context_.allocations.find(address_of(start)))
    std::tie(allocation->row_bytes, allocation->pitch) = std::pair(row_bytes, pitch);
}

void Checker::refuse_free(const void* pointer, std::string_view function) {
  const Engine::Guard guard(engine_);
  engine_.tell(&Rule::free_refused, address_of(pointer), function);
}

std::optional<Party> Checker::move_watchpoint(const void* byte) {
  const Engine::Guard guard(engine_);
  return std::exchange(context_.watchpoint, {address_of(byte)}).writer;
}

void Checker::add_module(const std::filesystem::path& file, const void* inside) {
  const Engine::Guard guard(engine_);
  context_.sites.add_module(file, address_of(inside));
}

void Checker::remove_module(const void* inside) {
  const Engine::Guard guard(engine_);
  if (const std::optional<Segment> segment = segment_at(address_of(inside)))
    context_.allocations.release_variables_with_bias(segment->bias);
  context_.sites.remove_module(address_of(inside));
  context_.traces.forget_addresses();
}

void Checker::host_allocated(const void* block, std::size_t bytes) {
  if (block) context_.host_blocks.add(block, bytes);
}

bool Checker::host_may_free(const void* block) {
  if (has_allocated(block)) {
    refuse_free(block, "the host's free or delete");
    return false;
  }
  const std::size_t bytes = context_.host_blocks.remove(block);
  if (!engine_.scheduler_lock().is_mine() && may_watch(address_of(block))) {
    const Engine::Guard guard(engine_);
    engine_.tell(&Rule::host_freed, address_of(block), bytes);
  }
  return true;
}

void Checker::host_accessed(const Access& access, const Call* call) {
  // Two kinds of access reach this hook and are not the host's. The checker itself may call a
  // template that the program has instantiated with hooks, and an unchecked kernel may call the
  // same memcpy as the host does.
  if (engine_.scheduler_lock().is_mine() || executor::in_kernel()) return;
  const Engine::Guard guard(engine_);
  const auto address = reinterpret_cast<Address>(access.address);
  const Site site = context_.sites.of(call);
  const OperationPtr stretch = context_.order.host();
  MemoryAccess event{stretch,
                     address,
                     access.bytes,
                     access.kind,
                     context_.allocations.find(address),
                     &access,
                     site,
                     context_.traces.of_host(site, access)};
  // The access is about to be reported, so let it succeed and the program continue.
  unseal(event.allocation);
  engine_.show(event);
}

void Checker::tell_order(void (Order::*event)(const void*), const void* object) {
  if (engine_.scheduler_lock().is_mine()) return;
  const executor::SchedulerLock::Guard guard(engine_.scheduler_lock());
  (context_.order.*event)(object);
}

void Checker::host_thread_created(const void* start) {
  __atomic_store_n(&has_had_threads, true, __ATOMIC_RELAXED);
  tell_order(&Order::create_thread, start);
}

void Checker::host_thread_ended(const void* key) {
  const executor::SchedulerLock::Guard guard(engine_.scheduler_lock());
  context_.order.host_releases(key);
  context_.order.end_thread();
}

Verdict Checker::vet(const Transfer& transfer, std::string_view function) {
  const Engine::Guard guard(engine_);
  return engine_.ask(&Rule::copy_requested, transfer, function);
}

void Checker::copied(const Transfer& transfer, std::string_view function) {
  const Engine::Guard guard(engine_);
  const OperationPtr operation = operations_.submit(legacy_stream, true, function);
  operations_.transferred(operation, transfer);
  operations_.end(*operation);
  operations_.host_waits_for(operation.get());
}

void Checker::lend(const Loan& loan, std::string_view function) {
  const Engine::Guard guard(engine_);
  engine_.tell(&Rule::lent, loan, function);
}

void Checker::end_loans() {
  const Engine::Guard guard(engine_);
  engine_.tell(&Rule::loans_ended);
}

void Checker::report(Finding finding, std::string_view function) {
  const Engine::Guard guard(engine_);
  report_call(context_, function, std::move(finding));
}

void Checker::add_caveats(Report caveats) {
  const Engine::Guard guard(engine_);
  context_.findings.add_caveats(std::move(caveats));
}

}  // namespace ferry::check
