#include "sdk/cuda/runtime/embedded.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "check/rules/rules.hpp"
#include "core/element.hpp"
#include "core/fail.hpp"
#include "report/json.hpp"
#include "sdk/cuda/runtime/status.hpp"
#include "sdk/cuda/runtime/streams.hpp"

namespace ferry::cudart {
namespace {

/// Never destroyed: tensors are freed until the process ends.
Embedded* the_embedded = nullptr;

/// Returns the text as a C string that lasts until this thread's next call, or null if it is empty.
const char* for_c(std::string text) {
  thread_local std::string kept;
  kept = std::move(text);
  return kept.empty() ? nullptr : kept.c_str();
}

bool ask_of(const void* address, auto question) {
  check::Engine& engine = the_embedded->checker().engine();
  const check::Engine::Guard guard(engine);
  const check::AllocationRecord* const record =
      engine.context().allocations.find(reinterpret_cast<check::Address>(address));
  return record && question(*record);
}

}  // namespace

Embedded::Embedded()
    : checker_(check::Options::from_environment(), check::Context::Subject::program,
               check::make_rules) {
  check::know_only_checked_code();
  // Many extensions call exit() when CUDA returns an error, so print any unreported findings then.
  std::atexit([] {
    const check::Report untold = the_embedded->checker_.engine().conclude(false);
    if (!untold.findings.empty()) std::fputs(to_string(untold).c_str(), stderr);
  });
}

void Embedded::note_failure(const Error& error) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = error;
}

std::string Embedded::take_news() {
  query(finish_device);
  std::fflush(stdout);
  const check::Report report = checker_.engine().conclude(false);
  const cudaError_t lost_to = sticky_error();
  if (lost_to != cudaSuccess || report.count(check::Severity::error) != 0) {
    set_sticky_error(cudaSuccess);
    cudaGetLastError();
  }
  const std::lock_guard lock(mutex_);
  std::optional<Error> failure = std::exchange(failure_, {});
  // The finding of a kernel that was stopped may be suppressed, but its results are still missing.
  if (!failure && lost_to != cudaSuccess && report.count(check::Severity::error) == 0)
    failure.emplace(Error::Details{.kind = Error::Kind::fault,
                                   .problem = "a kernel did not come to its end",
                                   .code = cudaGetErrorName(lost_to)});
  const bool has_news = !report.findings.empty() || !report.skipped.empty() || failure;
  return has_news ? check::to_news(report, failure) : "";
}

void Embedded::set_views(std::map<const void*, std::size_t> views) {
  const std::lock_guard lock(mutex_);
  views_ = std::move(views);
}

void Embedded::bound_views(executor::Launch& launch) {
  std::unique_lock lock(mutex_);
  const std::map<const void*, std::size_t> views = views_;
  lock.unlock();
  const check::Engine::Guard guard(checker_.engine());
  const auto word_at = [&](std::size_t offset) {
    return load<const void*>(&launch.arguments[offset]);
  };
  const auto allocation_at = [&](std::size_t offset) {
    return checker_.engine().context().allocations.find(
        reinterpret_cast<check::Address>(word_at(offset)));
  };

  std::map<std::size_t, std::size_t> bytes_by_offset;
  for (const ferry_sim::Parameter& parameter : launch.kernel->parameters.items()) {
    if (parameter.role != ferry_sim::Parameter::Role::pointer) continue;
    if (const auto view = views.find(word_at(parameter.offset)); view != views.end())
      bytes_by_offset[parameter.offset] = view->second;
  }
  // A kernel that has some other pointer into a view's allocation, perhaps in a struct, may use all
  // of it.
  std::set<const check::AllocationRecord*> unbounded;
  for (std::size_t at = 0; at + sizeof(void*) <= launch.arguments.size(); at += sizeof(void*)) {
    if (!bytes_by_offset.contains(at)) unbounded.insert(allocation_at(at));
  }
  for (const ferry_sim::Parameter& parameter : launch.kernel->parameters.items()) {
    const auto view = bytes_by_offset.find(parameter.offset);
    const bool is_bounded =
        view != bytes_by_offset.end() && !unbounded.contains(allocation_at(view->first));
    launch.view_bytes.push_back(is_bounded ? std::optional(view->second) : std::nullopt);
  }
}

Embedded* embedded() { return the_embedded; }

}  // namespace ferry::cudart

// What python/ferry/torch/_runtime.py calls, beside CUDA's own functions.
extern "C" {
#pragma GCC visibility push(default)

/// Call this before any other function. Like ferry_take_news(), it returns any problem as JSON, and
/// otherwise null.
const char* ferry_embed() try {
  using namespace ferry::cudart;
  if (!the_embedded) the_embedded = new Embedded;
  return nullptr;
} catch (const ferry::Error& error) {
  return ferry::cudart::for_c(ferry::check::to_news({}, error));
}

const char* ferry_take_news() {
  return ferry::cudart::for_c(ferry::cudart::embedded()->take_news());
}

void ferry_set_views(const void* const* starts, const std::size_t* bytes, std::size_t count) {
  std::map<const void*, std::size_t> views;
  for (std::size_t i = 0; i < count; ++i) views[starts[i]] = std::max(views[starts[i]], bytes[i]);
  ferry::cudart::embedded()->set_views(std::move(views));
}

/// These two ask about the allocation that holds the address.
bool ferry_was_given_to_a_kernel(const void* address) {
  return ferry::cudart::ask_of(address,
                               [](const auto& record) { return record.writer.launch != nullptr; });
}

bool ferry_is_all_unwritten(const void* address) {
  return ferry::cudart::ask_of(address,
                               [](const auto& record) { return record.written.count() == 0; });
}

/// Records a read by the host that code without hooks is about to make.
void ferry_note_host_read(const void* start, std::size_t bytes) {
  ferry::cudart::embedded()->checker().host_accessed(
      {{.kind = ferry_sim::Access::Kind::read, .is_aggregate = true}, start, bytes}, nullptr);
}

#pragma GCC visibility pop
}
