// The checks and timers of the CUDA SDK before version 5, which old programs include.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef enum { CUTFalse, CUTTrue } CUTBoolean;

static __inline__ void ferry_cutil_check(cudaError_t error, const char* what, const char* file,
                                         int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

#define CUDA_SAFE_CALL(call) ferry_cutil_check(call, #call, __FILE__, __LINE__)
#define CUDA_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#define CUT_CHECK_ERROR(what) \
  ferry_cutil_check((cudaDeviceSynchronize(), cudaGetLastError()), what, __FILE__, __LINE__)
#define CUT_SAFE_CALL(call) \
  ferry_cutil_check((call) == CUTTrue ? cudaSuccess : cudaErrorUnknown, #call, __FILE__, __LINE__)
#define CUT_DEVICE_INIT(...) CUDA_SAFE_CALL(cudaSetDevice(0))
#define CUT_EXIT(...) exit(EXIT_SUCCESS)
#define cutilSafeCall CUDA_SAFE_CALL
#define cutilSafeCallNoSync CUDA_SAFE_CALL
#define cutilCheckMsg CUT_CHECK_ERROR
#define cutilCheckError CUT_SAFE_CALL
#define cutilExit CUT_EXIT
#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
#define cutGetMaxGflopsDeviceId() 0

// The timers are weak symbols, so that all files of a program share them. A timer's number is its
// index here.
// NOLINTBEGIN(misc-definitions-in-headers)
__attribute__((weak)) struct ferry_cutil_timer {
  double total, start;  // In milliseconds. `start` is 0 while the timer is stopped.
  int starts;
} ferry_cutil_timers[256];
__attribute__((weak)) unsigned ferry_cutil_last_timer;
// NOLINTEND(misc-definitions-in-headers)

static __inline__ double ferry_cutil_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
static __inline__ float cutGetTimerValue(unsigned number) {
  const struct ferry_cutil_timer* timer = &ferry_cutil_timers[number % 256];
  return (float)(timer->total + (timer->start != 0 ? ferry_cutil_now() - timer->start : 0));
}
static __inline__ float cutGetAverageTimerValue(unsigned number) {
  return cutGetTimerValue(number) / (float)ferry_cutil_timers[number % 256].starts;
}
static __inline__ CUTBoolean cutStartTimer(unsigned number) {
  ferry_cutil_timers[number % 256].start = ferry_cutil_now();
  ++ferry_cutil_timers[number % 256].starts;
  return CUTTrue;
}
static __inline__ CUTBoolean cutStopTimer(unsigned number) {
  ferry_cutil_timers[number % 256].total = cutGetTimerValue(number);
  ferry_cutil_timers[number % 256].start = 0;
  return CUTTrue;
}
static __inline__ CUTBoolean cutResetTimer(unsigned number) {
  struct ferry_cutil_timer* timer = &ferry_cutil_timers[number % 256];
  timer->total = timer->starts = 0;
  return timer->start != 0 ? cutStartTimer(number) : CUTTrue;
}
static __inline__ CUTBoolean cutDeleteTimer(unsigned number) { return cutStopTimer(number); }
static __inline__ CUTBoolean cutCreateTimer(unsigned* number) {
  *number = ++ferry_cutil_last_timer;
  cutStopTimer(*number);
  return cutResetTimer(*number);
}
