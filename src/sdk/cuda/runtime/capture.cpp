#include "sdk/cuda/runtime/capture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sdk/cuda/runtime/checked_process.hpp"

namespace ferry::cudart {

struct Capture {
  struct Member {
    bool is_blocking;
    std::vector<cudaGraphNode_t> last;  ///< The nodes that the stream's next node will depend on.
  };

  static inline std::atomic<unsigned long long> next_id = 1;

  cudaStreamCaptureMode mode;
  check::StreamId origin;
  cudaGraph_t graph;
  std::unique_ptr<Graph> own_graph;  ///< Null if the program has supplied the graph.
  std::map<check::StreamId, Member> members{};
  bool is_spoilt = false;
  std::thread::id thread = std::this_thread::get_id();
  unsigned long long id = next_id++;
};

namespace {

using CapturePtr = std::shared_ptr<Capture>;

thread_local cudaStreamCaptureMode threads_mode = cudaStreamCaptureModeGlobal;
/// Lets a program that captures nothing skip the lock.
std::atomic<std::size_t> capture_count = 0;

/// Gives access to the captures that are under way, and holds their lock while it lives.
class Captures {
 public:
  static bool may_concern_caller() { return capture_count != 0 && !executor::in_kernel(); }

  std::vector<CapturePtr>& all() const { return shared_.all; }

  CapturePtr of(check::StreamId stream) const {
    const auto found = std::ranges::find_if(
        all(), [&](const CapturePtr& each) { return each->members.contains(stream); });
    return found == all().end() ? nullptr : *found;
  }

  void end(const CapturePtr& capture) const { capture_count -= std::erase(all(), capture); }

 private:
  struct Shared {
    std::recursive_mutex mutex;
    std::vector<CapturePtr> all;
  };

  static Shared& shared() {
    static auto* const kept = new Shared;
    return *kept;
  }

  Shared& shared_ = shared();
  std::lock_guard<std::recursive_mutex> lock_{shared_.mutex};
};

const char* cause_of_spoiling(cudaError_t code) {
  switch (code) {
    case cudaErrorStreamCaptureImplicit:
      return "It uses the default stream, which would wait for the captured one. Give it that "
             "stream. A library needs to be told too, as by cublasSetStream.";
    case cudaErrorStreamCaptureUnjoined:
      return "Another stream has joined the capture, and its work does not lead back. Record an "
             "event at its end, and have the first stream wait for that.";
    case cudaErrorStreamCaptureUnsupported:
    case cudaErrorCapturedEvent:
      return "Captured work has not run, so nothing can wait for it, and cudaMalloc and cudaFree "
             "may wait. Move the call out of the capture.";
    default:
      return "A capture ends in the stream and the thread in which it began, and waits only for "
             "its own events.";
  }
}

[[noreturn]] void spoil(Capture& capture, cudaError_t code) {
  if (!std::exchange(capture.is_spoilt, true) && checker()) {
    checker()->report({check::Kind::bad_call,
                       {},
                       fmt::format("this call spoils a stream's capture, so no graph is made: {}",
                                   cudaGetErrorName(code)),
                       cause_of_spoiling(code)},
                      "the call");
  }
  throw Refusal{code};
}

bool holds_up_legacy_stream(const CapturePtr& capture) {
  return std::ranges::any_of(capture->members,
                             [](const auto& member) { return member.second.is_blocking; });
}

void add_missing(std::vector<cudaGraphNode_t>& to, const std::vector<cudaGraphNode_t>& nodes) {
  for (cudaGraphNode_t node : nodes) {
    if (std::ranges::count(to, node) == 0) to.push_back(node);
  }
}

bool is_joined(const Capture& capture) {
  std::set<cudaGraphNode_t> reached;
  for (std::vector<cudaGraphNode_t> open = capture.members.at(capture.origin).last;
       !open.empty();) {
    const GraphNode& node = GraphNode::at(open.back());
    const bool is_new = reached.insert(open.back()).second;
    open.pop_back();
    if (is_new) open.insert(open.end(), node.after.begin(), node.after.end());
  }
  return std::ranges::all_of(capture.members, [&](const auto& member) {
    return std::ranges::all_of(member.second.last,
                               [&](cudaGraphNode_t node) { return reached.contains(node); });
  });
}

void begin_capture(cudaStream_t stream, cudaStreamCaptureMode mode, cudaGraph_t graph,
                   std::vector<cudaGraphNode_t> after) {
  require(mode >= cudaStreamCaptureModeGlobal && mode <= cudaStreamCaptureModeRelaxed);
  require(!is_legacy(stream), cudaErrorStreamCaptureUnsupported);
  const auto [id, is_blocking] = identity_of(stream);
  const Captures captures;
  require(!captures.of(id), cudaErrorIllegalState);
  auto own = graph ? nullptr : std::make_unique<Graph>();
  if (own) graph = own.get();
  captures.all().push_back(std::make_shared<Capture>(
      Capture{mode, id, graph, std::move(own), {{id, {is_blocking, std::move(after)}}}}));
  ++capture_count;
}

}  // namespace

bool is_capturing(cudaStream_t stream) {
  if (!Captures::may_concern_caller()) return false;
  const Captures captures;
  for (const CapturePtr& each : captures.all()) {
    if (is_legacy(stream) && holds_up_legacy_stream(each))
      spoil(*each, cudaErrorStreamCaptureImplicit);
  }
  const CapturePtr own = captures.of(identity_of(stream).id);
  require(!own || !own->is_spoilt, cudaErrorStreamCaptureInvalidated);
  return own != nullptr;
}

void capture(cudaStream_t stream, NodeContent node) {
  const Captures captures;
  const check::StreamId id = identity_of(stream).id;
  const CapturePtr own = captures.of(id);
  require(own != nullptr, cudaErrorIllegalState);
  std::vector<cudaGraphNode_t>& last = own->members[id].last;
  last = {&Graph::at(own->graph).add(std::move(node), own->graph->own(last.data(), last.size()))};
}

Point enqueue_or_capture(cudaStream_t stream, NodeContent node) {
  if (!is_capturing(stream)) return enqueue(stream, std::move(node.command));
  capture(stream, std::move(node));
  return {};
}

CapturedPoint captured_end_of(cudaStream_t stream) {
  const Captures captures;
  const check::StreamId id = identity_of(stream).id;
  const CapturePtr own = captures.of(id);
  require(own != nullptr, cudaErrorIllegalState);
  return {own, own->members[id].last};
}

void wait_in_capture(cudaStream_t stream, const CapturedPoint& point) {
  const Captures captures;
  const CapturePtr joined = point.capture.lock();
  require(joined != nullptr);
  if (is_legacy(stream)) spoil(*joined, cudaErrorStreamCaptureImplicit);
  const auto [id, is_blocking] = identity_of(stream);
  if (const CapturePtr own = captures.of(id); own && own != joined)
    spoil(*own, cudaErrorStreamCaptureMerge);
  add_missing(joined->members.try_emplace(id, Capture::Member{is_blocking, {}}).first->second.last,
              point.last);
}

void forbid_in_capture(cudaStream_t stream) {
  if (is_capturing(stream)) refuse_in_capture(stream, cudaErrorStreamCaptureUnsupported);
}

void forbid_unless_relaxed() {
  if (!Captures::may_concern_caller() || threads_mode == cudaStreamCaptureModeRelaxed) return;
  const Captures captures;
  for (const CapturePtr& each : captures.all()) {
    if (each->thread == std::this_thread::get_id()
            ? each->mode != cudaStreamCaptureModeRelaxed
            : each->mode == cudaStreamCaptureModeGlobal &&
                  threads_mode == cudaStreamCaptureModeGlobal)
      spoil(*each, cudaErrorStreamCaptureUnsupported);
  }
}

void forbid_during_any_capture() {
  if (!Captures::may_concern_caller()) return;
  const Captures captures;
  if (!captures.all().empty()) spoil(*captures.all().front(), cudaErrorStreamCaptureUnsupported);
}

void refuse_captured_event(const CapturedPoint& point) {
  const Captures captures;
  const CapturePtr own = point.capture.lock();
  require(own != nullptr);
  spoil(*own, cudaErrorCapturedEvent);
}

void refuse_in_capture(cudaStream_t stream, cudaError_t code) {
  const Captures captures;
  const CapturePtr own = captures.of(identity_of(stream).id);
  require(own != nullptr, code);
  spoil(*own, code);
}

void spoil_capture_of(cudaStream_t stream) {
  if (!Captures::may_concern_caller()) return;
  const Captures captures;
  query([&] {
    if (const CapturePtr own = captures.of(identity_of(stream).id)) own->is_spoilt = true;
  });
}

void abandon_capture_from(cudaStream_t stream) {
  if (!Captures::may_concern_caller()) return;
  const Captures captures;
  const check::StreamId id = identity_of(stream).id;
  if (const CapturePtr own = captures.of(id); own && own->origin == id) captures.end(own);
}

}  // namespace ferry::cudart

using namespace ferry::cudart;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call([&] { begin_capture(stream, mode, nullptr, {}); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after, const cudaGraphEdgeData*,
                                          size_t count, cudaStreamCaptureMode mode) {
  return call([&] { begin_capture(stream, mode, graph, Graph::at(graph).own(after, count)); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&] {
    const Captures captures;
    const ferry::check::StreamId id = identity_of(stream).id;
    const CapturePtr own = captures.of(id);
    if (graph) *graph = nullptr;
    require(own != nullptr, cudaErrorIllegalState);
    if (own->origin != id) spoil(*own, cudaErrorStreamCaptureUnmatched);
    captures.end(own);
    if (own->mode != cudaStreamCaptureModeRelaxed && own->thread != std::this_thread::get_id())
      spoil(*own, cudaErrorStreamCaptureWrongThread);
    require(!own->is_spoilt, cudaErrorStreamCaptureInvalidated);
    if (!is_joined(*own)) spoil(*own, cudaErrorStreamCaptureUnjoined);
    if (graph) *graph = own->own_graph ? own->own_graph.release() : own->graph;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** last, const cudaGraphEdgeData** data,
                                     size_t* count) {
  return call([&] {
    const Captures captures;
    require(!is_legacy(stream) || std::ranges::none_of(captures.all(), holds_up_legacy_stream),
            cudaErrorStreamCaptureImplicit);
    const ferry::check::StreamId stream_id = identity_of(stream).id;
    const CapturePtr own = captures.of(stream_id);
    out(status) = !own             ? cudaStreamCaptureStatusNone
                  : own->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                   : cudaStreamCaptureStatusActive;
    if (*status != cudaStreamCaptureStatusActive) return;
    const std::vector<cudaGraphNode_t>& nodes = own->members[stream_id].last;
    thread_local std::vector<cudaGraphEdgeData> plain_edges;
    plain_edges.resize(nodes.size());
    if (id) *id = own->id;
    if (graph) *graph = own->graph;
    if (last) *last = nodes.data();
    if (data) *data = plain_edges.data();
    if (count) *count = nodes.size();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* last,
                                                const cudaGraphEdgeData*, size_t count,
                                                unsigned flags) {
  return call([&] {
    const Captures captures;
    require(flags <= cudaStreamSetCaptureDependencies);
    require(is_capturing(stream), cudaErrorIllegalState);
    const ferry::check::StreamId id = identity_of(stream).id;
    Capture& own = *captures.of(id);
    const std::vector<cudaGraphNode_t> given = Graph::at(own.graph).own(last, count);
    if (flags == cudaStreamSetCaptureDependencies) own.members[id].last.clear();
    add_missing(own.members[id].last, given);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&] {
    require(out(mode) >= cudaStreamCaptureModeGlobal && *mode <= cudaStreamCaptureModeRelaxed);
    std::swap(*mode, threads_mode);
  });
}
