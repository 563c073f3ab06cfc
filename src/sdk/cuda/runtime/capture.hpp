#pragma once

#include "sdk/cuda/runtime/graph.hpp"

// While a stream is being captured, its commands become a graph's nodes and do not run. A call that
// cannot be captured is refused, and spoils (invalidates) the capture. Calls from kernels are never
// captured.
namespace ferry::cudart {

struct Capture;

/// Where an event was recorded in a capture.
struct CapturedPoint {
  std::weak_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> last;
};

/// Returns whether the stream is being captured. It refuses the legacy stream if that would wait
/// for a captured stream, and any stream whose capture is spoilt.
bool is_capturing(cudaStream_t stream);
void capture(cudaStream_t stream, NodeContent node);
/// Returns the point after the command, or an empty Point if the command was captured.
Point enqueue_or_capture(cudaStream_t stream, NodeContent node);

CapturedPoint captured_end_of(cudaStream_t stream);
/// Makes the stream's next node depend on `point`. The stream joins that point's capture if it is
/// not yet part of it.
void wait_in_capture(cudaStream_t stream, const CapturedPoint& point);

// Each of the following spoils a capture and throws a Refusal. Those named forbid_ do so only if a
// capture conflicts with the current call.

void forbid_in_capture(cudaStream_t stream);
/// Guards a call that may wait for the device, such as cudaMalloc. The modes of the captures and of
/// the calling thread decide whether it is allowed.
void forbid_unless_relaxed();
void forbid_during_any_capture();
[[noreturn]] void refuse_captured_event(const CapturedPoint& point);
[[noreturn]] void refuse_in_capture(cudaStream_t stream, cudaError_t code);

/// Returns whether the error is about a capture. Such an error has a finding of its own.
inline bool is_about_capture(cudaError_t code) {
  return code >= cudaErrorStreamCaptureUnsupported && code <= cudaErrorStreamCaptureWrongThread;
}

/// Spoils the stream's capture, if any, after a launch has failed. The stream need not be valid.
void spoil_capture_of(cudaStream_t stream);
/// Ends any capture that began in this stream, which is about to be destroyed.
void abandon_capture_from(cudaStream_t stream);

}  // namespace ferry::cudart
