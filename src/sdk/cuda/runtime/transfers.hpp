#pragma once

#include "sdk/cuda/runtime/graph.hpp"

// The copies and fills behind every runtime function that makes one. They fail by throwing a
// Refusal.
namespace ferry::cudart {

/// One end of a copy.
struct Box {
  std::byte* start;
  size_t pitch;
  size_t slice_pitch;
  bool is_checked_variable = false;

  std::byte* row(size_t y, size_t z) const { return start + z * slice_pitch + y * pitch; }
};

/// The runtime function that asks for a transfer, its stream, and whether it is asynchronous.
struct When {
  const char* function;
  cudaStream_t stream = nullptr;
  bool is_async = false;
};

Box flat(const void* start, size_t pitch = 0);
Box within(const cudaPitchedPtr& volume, cudaPos at = {});
Box in_variable(const void* symbol, size_t bytes, size_t offset);
cudaMemcpy3DParms volume_of(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind);

/// Runs the body of a function that copies or fills, and tells the checker why it fails, if it
/// does.
cudaError_t call_copy(When when, const std::function<void()>& body);

// An extent's width is in bytes.

void copy(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind, When when);
/// Like copy(), but it also checks that the width fits both pitches.
void copy_rows(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind, When when);
void copy_volume(const cudaMemcpy3DParms& order, When when);
void fill(const Box& to, int value, cudaExtent extent, When when);

// Defines a function and its Async twin, from a call that ends with `when`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_NOW_OR_IN_STREAM(name, implementation, ...)     \
  cudaError_t name(__VA_ARGS__) {                             \
    const When when{#name};                                   \
    return call_copy(when, [&] { implementation; });          \
  }                                                           \
  cudaError_t name##Async(__VA_ARGS__, cudaStream_t stream) { \
    const When when{#name "Async", stream, true};             \
    return call_copy(when, [&] { implementation; });          \
  }
// NOLINTEND(bugprone-macro-parentheses)

NodeContent copy_node(const cudaMemcpy3DParms& order);
NodeContent fill_node(const cudaMemsetParams& order);

}  // namespace ferry::cudart
