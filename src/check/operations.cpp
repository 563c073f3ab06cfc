#include "sim/checker/checker.hpp"

#include <utility>

#include "sim/checker/wording.hpp"
#include "sim/checks/checks.hpp"

namespace ferry::check {
namespace {

void describe(Operation& operation, const sim::Launch& launch) {
  operation.function = "the launch";
  operation.call.is_of_launch = true;
  operation.kernel = sim::name_of(*launch.kernel);
  operation.grid = launch.configuration.grid;
  operation.block = launch.configuration.block;
  operation.shared_bytes = launch.configuration.shared_bytes;
}

}  // namespace

Checker::Checker(Options options, Context::Subject subject, Recorder* recorder)
    : context_(std::move(options), subject, *this),
      checks_{check_pointers(context_),
              check_bounds(context_),
              check_races(context_),
              check_outputs(context_),
              check_initialization(context_),
              check_barriers(context_),
              context_.options.gives_advice ? check_traffic(context_) : nullptr},
      recorder_(recorder) {}

Ticket Checker::submit(StreamId stream, bool is_blocking, std::string_view function,
                       const Operation* after) {
  const Entry entry(*this);
  Ticket operation = context_.order.submit(stream, is_blocking, after);
  operation->function = function;
  if (!function.empty()) operation->call = Stack::capture();
  return operation;
}

void Checker::end(const Operation& operation) {
  const Entry entry(*this);
  tell(&Check::operation_ended, operation);
  context_.order.note_done();
}

void Checker::host_waits_for(const Operation* operation) {
  const Entry entry(*this);
  operation ? context_.order.host_waits_for(operation->clock) : context_.order.host_waits_for_all();
}

void Checker::host_waits_for_stream(StreamId stream, bool is_blocking) {
  const Entry entry(*this);
  context_.order.host_waits_for(context_.order.predecessors(stream, is_blocking));
}

Verdict Checker::vet(const Transfer& transfer, std::string_view function) {
  const Entry entry(*this);
  return check_copy(context_, transfer, function);
}

void Checker::refuse_copy(std::string_view function, std::string_view refusal) {
  const Entry entry(*this);
  report_refused_copy(context_, function, refusal);
}

void Checker::transferred(const Ticket& operation, const Transfer& transfer) {
  const Entry entry(*this);
  const auto show_row = [&](Address address, Access::Kind kind) {
    Touch touch{operation, address, transfer.width, kind, context_.areas.find(address)};
    if (touch.area) show(touch);
  };
  // A kernel's own copies have no operation.
  if (operation) {
    transfer.for_each_row([&](std::size_t to, std::size_t from) {
      if (transfer.from) show_row(transfer.from->address() + from, Access::Kind::read);
      show_row(transfer.to.address() + to, Access::Kind::write);
    });
  }
  tell(&Check::transferred, operation ? operation : context_.order.host(), transfer);
}

void Checker::copied(const Transfer& transfer, std::string_view function) {
  const Entry entry(*this);
  const Ticket operation = submit(legacy_stream, true, function);
  transferred(operation, transfer);
  end(*operation);
  host_waits_for(operation.get());
}

void Checker::describe_launch(const Ticket& operation, const sim::Launch& launch) {
  const Entry entry(*this);
  describe(*operation, launch);
  take_arguments(operation);
}

void Checker::refuse_launch(const sim::Launch& launch, std::string_view refusal) {
  const Entry entry(*this);
  const auto operation =
      std::make_shared<Operation>(Operation{.call = Stack::capture(), .is_refused = true});
  describe_launch(operation, launch);
  report_refused_launch(context_, *operation, *launch.kernel, refusal);
}

std::unique_ptr<sim::Observer> Checker::observe(const Ticket& operation,
                                                const sim::Launch& launch) {
  const Entry entry(*this);
  if (!std::exchange(operation->has_begun, true)) return watch_launch(operation, launch);
  const auto child = std::make_shared<Operation>(*operation);
  describe(*child, launch);
  return watch_launch(child, launch);
}

void Checker::host_accessed(const Access& access) {
  // The checker's own work may pass through code that the program has instantiated.
  if (baton_.is_mine()) return;
  const Entry entry(*this);
  const auto address = reinterpret_cast<Address>(access.address);
  Touch touch{context_.order.host(),
              address,
              access.bytes,
              access.kind,
              context_.areas.find(address),
              &access,
              context_.sites.of(access.call)};
  if (!context_.loans.empty()) check_loans(context_, touch);
  show(touch);
}

void Checker::report(Finding finding, std::string_view function) {
  const Entry entry(*this);
  report_call(context_, function, std::move(finding));
}

void Checker::add_caveats(Report caveats) {
  const Entry entry(*this);
  context_.ledger.add_caveats(std::move(caveats));
}

void Checker::lend(const Loan& loan, std::string_view function) {
  const Entry entry(*this);
  context_.areas.watch(loan.start, loan.bytes, 1);
  context_.loans.emplace_back(
      loan, Operation{.function = std::string(function), .call = Stack::capture()});
}

void Checker::end_loans() {
  const Entry entry(*this);
  for (const auto& [loan, transfer] : std::exchange(context_.loans, {}))
    context_.areas.watch(loan.start, loan.bytes, -1);
}

void Checker::pass_on_news() {
  if (!recorder_) return;
  if (std::exchange(findings_passed_on_, context_.ledger.size()) != context_.ledger.size()) {
    Report report = context_.ledger.report();
    context_.options.apply_to(report);
    recorder_->record(report);
  }
  recorder_->set_settled(context_.order.unfinished() == 0 && context_.open_verdicts == 0);
}

void Checker::leave_parent() {
  baton_.forget_other_threads();
  tell(&Check::forked);
  context_.ledger.clear();
  findings_passed_on_ = 0;
  context_.areas.for_each_allocated(
      [&](const Area& area) { has_parents_memory_ |= !area.freed && !area.is_shared(); });
}

Report Checker::conclude(bool looks_for_leaks) {
  const sim::Baton::Turn turn(baton_);
  tell(&Check::finish);
  if (looks_for_leaks && !has_parents_memory_) report_leaks(context_);
  Report report = context_.ledger.report();
  context_.options.apply_to(report);
  context_.ledger.clear();
  findings_passed_on_ = 0;
  return report;
}

}  // namespace ferry::check
