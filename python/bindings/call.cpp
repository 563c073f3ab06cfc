#include "bindings/call.hpp"

#include <nanobind/stl/string.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "backends/cpu/cpu.hpp"
#include "core/fail.hpp"
#include "report/json.hpp"

namespace ferry::python {
namespace {

void tell_python(const check::Report& report, const std::optional<Error>& failure) {
  nb::module_::import_("ferry._errors").attr("tell")(check::to_news(report, failure));
}

void obey_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// A driver's own wait cannot be interrupted. The pauses grow with the time that has passed, so
/// they add little to any wait.
void poll_until_done(const Event& event) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!event.done()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited < 5ms) {
      std::this_thread::yield();
      continue;
    }
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 100, 20ms));
    obey_signals_unlocked();
  }
}

}  // namespace

void obey_signals_unlocked() {
  const nb::gil_scoped_acquire locked;
  obey_signals();
}

void translate_error(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    try {
      tell_python({}, error);
    } catch (nb::python_error& raised) {
      raised.restore();
    }
  }
}

Call::Call(OpenDevice& device) : device_(device) {}

// Python gives signals to its main thread alone.
Call::OnHost::OnHost(Call& call)
    : trap_(gettid() == getpid()),
      lock_(call.device_.one_call_at_a_time),
      is_checked_(call.device_.device.info().backend == "sim") {
  if (is_checked_)
    backend::cpu::divert_findings([&call](const check::Report& news) { call.found.merge(news); });
}

Call::OnHost::~OnHost() {
  if (is_checked_) backend::cpu::divert_findings({});
  std::fflush(stdout);  // A kernel may have printed.
}

void Call::wait(const Queue& queue) const {
  if (!device_.runs_on_host) poll_until_done(queue.record());
  queue.wait();
  if (found.count(check::Severity::error) != 0)
    fail(Error::Kind::fault, "the checker found a fault");
}

void Call::tell(const std::optional<Error>& failure) const {
  obey_signals();
  if (failure || !found.findings.empty() || !found.skipped.empty()) tell_python(found, failure);
}

}  // namespace ferry::python
