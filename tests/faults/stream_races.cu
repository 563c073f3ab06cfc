// Races between streams, and between the host and the work that it has queued.
#include <atomic>

#include "cases.h"
#include "device_array.h"

class Stream {
 public:
  explicit Stream(unsigned flags = cudaStreamDefault) {
    cudaStreamCreateWithFlags(&stream_, flags);
  }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

class Event {
 public:
  Event() { cudaEventCreateWithFlags(&event_, cudaEventDisableTiming); }
  Event(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  operator cudaEvent_t() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

__global__ void increment(int* values) { values[threadIdx.x] += 1; }

__global__ void produce(int* values) {
  values[threadIdx.x] = 3;  // unordered_streams: race
}
__global__ void consume(int* out, const int* values) {
  out[threadIdx.x] = values[threadIdx.x];  // unordered_streams: race
}
CASE(unordered_streams) {
  DeviceArray<int> values(32), out(32);
  Stream producer, consumer;
  Event produced;
  produce<<<1, 32, 0, producer>>>(values);
  cudaEventRecord(produced, producer);
  if (fixed) cudaStreamWaitEvent(consumer, produced);
  consume<<<1, 32, 0, consumer>>>(out, values);
  return all_are(out.download(), 3);
}

__global__ void triple(int* values) {
  values[threadIdx.x] *= 3;  // event_too_early: race
}
CASE(event_too_early) {
  DeviceArray<int> values(32, 1);
  Stream first, second;
  Event done;
  if (!fixed) cudaEventRecord(done, first);
  triple<<<1, 32, 0, first>>>(values);
  if (fixed) cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done);
  triple<<<1, 32, 0, second>>>(values);
  return all_are(values.download(), 9);
}

// The default stream orders itself against blocking streams only.
__global__ void halve(int* values) {
  values[threadIdx.x] /= 2;  // non_blocking_stream: race
}
CASE(non_blocking_stream) {
  DeviceArray<int> values(32, 8);
  Stream side(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  halve<<<1, 32, 0, side>>>(values);
  halve<<<1, 32>>>(values);
  halve<<<1, 32, 0, side>>>(values);
  cudaDeviceSynchronize();
  return all_are(values.download(), 1);
}

__global__ void compute(int* result) {
  *result = 5;  // early_download: race
}
CASE(early_download) {
  DeviceArray<int> result(1);
  Stream work, transfers;
  int* got = nullptr;
  cudaMallocHost(&got, sizeof(int));
  compute<<<1, 1, 0, work>>>(result);
  if (fixed) cudaStreamSynchronize(work);
  cudaMemcpyAsync(got, result, sizeof(int), cudaMemcpyDefault, transfers);  // early_download: race
  cudaDeviceSynchronize();
  const bool right = *got == 5;
  cudaFreeHost(got);
  return right;
}

__global__ void count_threads(int* count) {
  atomicAdd(count, 1);  // unordered_memset: race
}
CASE(unordered_memset) {
  DeviceArray<int> count(1, 9);
  Stream setup, work;
  cudaMemsetAsync(count, 0, sizeof(int), setup);  // unordered_memset: race
  if (fixed) cudaStreamSynchronize(setup);
  count_threads<<<1, 32, 0, work>>>(count);
  return count.at(0) == 32;
}

CASE(unawaited_copy) {
  DeviceArray<int> result(1, 5);
  int* got = nullptr;
  cudaMallocHost(&got, sizeof(int));
  *got = 0;
  cudaMemcpyAsync(got, result, sizeof(int), cudaMemcpyDeviceToHost);  // unawaited_copy: race
  if (fixed) cudaStreamSynchronize(nullptr);
  const bool right = *got == 5;  // unawaited_copy: race
  cudaDeviceSynchronize();
  cudaFreeHost(got);
  return right;
}

CASE(staging_reused) {
  DeviceArray<int> values(2);
  Event sent;
  int* staging = nullptr;
  cudaMallocHost(&staging, sizeof(int));
  for (int i = 0; i < 2; ++i) {
    int* slot = values.get() + i;
    *staging = i + 1;                                                     // staging_reused: race
    cudaMemcpyAsync(slot, staging, sizeof(int), cudaMemcpyHostToDevice);  // staging_reused: race
    cudaEventRecord(sent);
    if (fixed) cudaEventSynchronize(sent);
  }
  cudaDeviceSynchronize();
  cudaFreeHost(staging);
  return values.at(0) == 1 && values.at(1) == 2;
}

__global__ void answer(int* result) {
  *result = 42;  // managed_read_early: race
}
CASE(managed_read_early) {
  int* result = nullptr;
  cudaMallocManaged(&result, sizeof(int));
  *result = 0;
  answer<<<1, 1>>>(result);
  if (fixed) cudaDeviceSynchronize();
  const bool right = *result == 42;  // managed_read_early: race
  cudaDeviceSynchronize();
  cudaFree(result);
  return right;
}

__global__ void apply_setting(int* out, const int* setting) {
  *out = *setting;  // wrong_stream_awaited: race
}
CASE(wrong_stream_awaited) {
  DeviceArray<int> out(1);
  Stream busy, idle;
  int* setting = nullptr;
  cudaHostAlloc(&setting, sizeof(int), cudaHostAllocMapped);
  *setting = 1;
  apply_setting<<<1, 1, 0, busy>>>(out, setting);
  cudaStreamSynchronize(fixed ? busy : idle);
  *setting = 2;  // wrong_stream_awaited: race
  cudaDeviceSynchronize();
  cudaFreeHost(setting);
  return out.at(0) == 1;
}

CASE(callback_between_kernels) {
  Stream stream;
  int* value = nullptr;
  cudaMallocHost(&value, sizeof(int));
  *value = 1;
  const cudaHostFn_t times_ten = [](void* data) { *static_cast<int*>(data) *= 10; };
  increment<<<1, 1, 0, stream>>>(value);
  cudaLaunchHostFunc(stream, times_ten, value);
  increment<<<1, 1, 0, stream>>>(value);
  cudaStreamSynchronize(stream);
  const bool right = *value == 21;
  cudaFreeHost(value);
  return right;
}

// A query that succeeds orders as much as a wait does.
CASE(polled_stream) {
  Stream stream;
  int* value = nullptr;
  cudaMallocHost(&value, sizeof(int));
  *value = 1;
  increment<<<1, 1, 0, stream>>>(value);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
  const bool right = *value == 2;
  cudaFreeHost(value);
  return right;
}

CASE(separate_parts) {
  Stream first, second;
  int* values = nullptr;
  cudaMallocHost(&values, 30 * sizeof(int));
  for (int i = 0; i < 30; ++i) values[i] = 1;
  increment<<<1, 10, 0, first>>>(values);
  increment<<<1, 10, 0, second>>>(values + 10);
  for (int i = 20; i < 30; ++i) values[i] += 1;
  cudaDeviceSynchronize();
  const bool right = all_are(std::vector<int>(values, values + 30), 2);
  cudaFreeHost(values);
  return right;
}

// An asynchronous copy is done with ordinary memory when it returns.
CASE(pageable_source_reused) {
  DeviceArray<int> values(2);
  Stream stream;
  int staging = 1;
  cudaMemcpyAsync(values, &staging, sizeof staging, cudaMemcpyHostToDevice, stream);
  staging = 2;
  cudaMemcpyAsync(values.get() + 1, &staging, sizeof staging, cudaMemcpyHostToDevice, stream);
  return values.at(0) == 1 && values.at(1) == 2;
}

// The kernel is under way while the host writes, and a flag each way orders the two.
__global__ void answer_host(volatile int* mailbox, int* data) {
  while (mailbox[0] == 0) {
  }
  data[1] = data[0] + 1;  // host_and_running_kernel: race
  __threadfence_system();
  mailbox[1] = 1;
}
CASE(host_and_running_kernel) {
  int* words = nullptr;
  cudaMallocHost(&words, 4 * sizeof(int));
  for (int i = 0; i < 4; ++i) words[i] = 0;
  answer_host<<<1, 1>>>(words, words + 2);
  words[2] = 41;
  __sync_synchronize();
  words[0] = 1;
  while (fixed && static_cast<volatile int*>(words)[1] == 0) {
  }
  const int answer = words[3];  // host_and_running_kernel: race
  cudaFreeHost(words);
  return answer == 42;
}

CASE(told_by_callback) {
  int* value = nullptr;
  std::atomic<bool> is_done{false};
  cudaMallocManaged(&value, sizeof(int));
  cudaMemsetAsync(value, 0, sizeof(int));
  cudaLaunchHostFunc(
      nullptr, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &is_done);
  while (!is_done) {
  }
  const bool is_right = *value == 0;
  cudaFree(value);
  return is_right;
}
