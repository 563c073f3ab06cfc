#include <thread>

#include "show.h"

__global__ void first(int* out) { *out = 1; }
__global__ void second(int* out) { *out = 2; }

namespace {

cudaStream_t s;
cudaStream_t other;
cudaEvent_t event;
int* on_device;
int on_host[4];

// Makes a call in the middle of a capture.
#define DURING(mode, call)                                                                     \
  {                                                                                            \
    cudaGraph_t made = nullptr;                                                                \
    cudaStreamCaptureStatus status{};                                                          \
    cudaStreamBeginCapture(s, cudaStreamCaptureMode##mode);                                    \
    const cudaError_t error = (call);                                                          \
    cudaStreamIsCapturing(s, &status);                                                         \
    const cudaError_t later = cudaMemsetAsync(on_device, 0, 4, s);                             \
    const cudaError_t end = cudaStreamEndCapture(s, &made);                                    \
    printf("%s, %s: %d, status %d, then %d, at the end %d, %s\n", #mode, #call, error, status, \
           later, end, made ? "a graph" : "none");                                             \
    cudaGetLastError();                                                                        \
  }

template <class Call>
cudaError_t on_another_thread(Call call) {
  cudaError_t error{};
  std::thread([&] { error = call(); }).join();
  return error;
}

cudaError_t launch(cudaStream_t stream, int threads = 1) {
  first<<<1, threads, 0, stream>>>(on_device);
  return cudaGetLastError();
}

cudaError_t fork_to_other() {
  cudaEventRecord(event, s);
  return cudaStreamWaitEvent(other, event);
}

cudaError_t allocate() {
  void* memory = nullptr;
  return cudaMalloc(&memory, 4);
}

void try_captures() {
  cudaGraph_t graph;
  cudaStreamCaptureStatus legacy_status;
  float time;
  void* pinned;
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(s, static_cast<cudaStreamCaptureMode>(3)));
  SHOW(cudaStreamEndCapture(s, &graph));
  cudaGetLastError();
  DURING(Global, cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal))
  DURING(Global, cudaStreamSynchronize(s))
  DURING(Relaxed, cudaStreamQuery(s))
  DURING(Global, cudaStreamSynchronize(other))
  DURING(Relaxed, cudaStreamSynchronize(other))
  DURING(Global, cudaStreamQuery(other))
  DURING(Relaxed, cudaStreamSynchronize(nullptr))
  DURING(Global, cudaDeviceSynchronize())
  DURING(Relaxed, cudaDeviceSynchronize())
  DURING(Global, cudaStreamIsCapturing(nullptr, &legacy_status))
  DURING(Global, allocate())
  DURING(ThreadLocal, allocate())
  DURING(Relaxed, allocate())
  DURING(Global, on_another_thread(allocate))
  DURING(ThreadLocal, on_another_thread(allocate))
  DURING(Global, cudaMallocHost(&pinned, 4))
  DURING(Global, cudaFree(nullptr))
  cudaMalloc(&pinned, 4);
  DURING(Global, cudaFree(pinned))
  DURING(Relaxed, cudaFree(pinned))
  DURING(Global, cudaMemcpy(on_device, on_host, 4, cudaMemcpyHostToDevice))
  DURING(Global, cudaMemset(on_device, 0, 4))
  DURING(Global, cudaMemcpyAsync(on_host, on_device, 4, cudaMemcpyDeviceToHost, s))
  DURING(Global, cudaMemsetAsync(on_device, 0, 4096, s))
  DURING(Global, launch(nullptr))
  DURING(Global, launch(other))
  DURING(Global, launch(s, 2000))
  DURING(Global, fork_to_other())
  DURING(Global, (fork_to_other(), launch(other)))
  DURING(Global, (fork_to_other(), cudaStreamEndCapture(other, &graph)))
  DURING(Global, (cudaEventRecord(event, s), cudaEventQuery(event)))
  DURING(Global, (cudaEventRecord(event, s), cudaEventSynchronize(event)))
  SHOW(cudaEventSynchronize(event));
  SHOW(cudaEventElapsedTime(&time, event, event));
  SHOW(cudaStreamWaitEvent(other, event));
  cudaEventRecord(event, other);
  cudaDeviceSynchronize();
  cudaGetLastError();
  DURING(Global, cudaStreamWaitEvent(s, event))
  DURING(Global, cudaEventSynchronize(event))
  DURING(Global, cudaEventQuery(event))
  DURING(Global, cudaStreamAddCallback(
                     s, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0))
  DURING(Global, on_another_thread([&] { return cudaStreamEndCapture(s, &graph); }))
  cudaStreamDestroy(s);
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  DURING(Global, launch(nullptr))
  DURING(Global, cudaMemcpy(on_device, on_host, 4, cudaMemcpyHostToDevice))
  DURING(Global, cudaMemcpy(on_host, on_device, 4, cudaMemcpyDeviceToHost))
}

void show_update(cudaGraphExec_t exec, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t error = cudaGraphExecUpdate(exec, graph, &info);
  printf("update: %s, %d, %d\n", cudaGetErrorName(error), info.result, info.errorNode != nullptr);
}

void try_graphs() {
  cudaGraph_t graph;
  cudaGraph_t another;
  cudaGraphNode_t a;
  cudaGraphNode_t b;
  cudaGraphNode_t stranger;
  cudaGraphNode_t unused;
  cudaGraphExec_t exec;
  void* arguments[] = {&on_device};
  cudaKernelNodeParams kernel{reinterpret_cast<void*>(first), 1, 2000, 0, arguments, nullptr};
  cudaMemsetParams fill{on_device, 0, 7, 3, 1, 1};
  SHOW(cudaGraphCreate(&graph, 1));
  SHOW(cudaGraphCreate(&graph, 0));
  cudaGraphCreate(&another, 0);
  cudaGraphAddEmptyNode(&stranger, another, nullptr, 0);
  SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &kernel));
  kernel.blockDim = 1;
  SHOW(cudaGraphAddKernelNode(&a, graph, &stranger, 1, &kernel));
  SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 1, &kernel));
  SHOW(cudaGraphAddKernelNode(&a, nullptr, nullptr, 0, &kernel));
  SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &kernel));
  SHOW(cudaGraphAddMemsetNode(&b, graph, &a, 1, &fill));
  fill.elementSize = 4;
  const cudaGraphNode_t twice[] = {a, a};
  SHOW(cudaGraphAddMemsetNode(&b, graph, twice, 2, &fill));
  SHOW(cudaGraphAddMemsetNode(&b, graph, &a, 1, &fill));
  SHOW(cudaGraphAddMemcpyNode1D(&unused, graph, nullptr, 0, on_device, on_host, 4096,
                                cudaMemcpyHostToDevice));
  SHOW(cudaGraphKernelNodeGetParams(b, &kernel));
  SHOW(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &b, &a, nullptr, 1));
  SHOW(cudaGraphInstantiate(&exec, graph));
  SHOW(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
  SHOW(cudaGraphInstantiate(&exec, graph));
  SHOW(cudaGraphLaunch(nullptr, s));
  DURING(Global, cudaGraphLaunch(exec, s))
  SHOW(cudaGraphExecKernelNodeSetParams(exec, b, &kernel));
  SHOW(cudaGraphExecKernelNodeSetParams(exec, stranger, &kernel));
  kernel.func = reinterpret_cast<void*>(second);
  SHOW(cudaGraphExecKernelNodeSetParams(exec, a, &kernel));
  show_update(exec, another);
  cudaGraphAddEmptyNode(&unused, another, &stranger, 1);
  show_update(exec, another);
  cudaGraphRemoveDependencies(graph, &a, &b, nullptr, 1);
  show_update(exec, graph);

  cudaMemAllocNodeParams wanted{};
  wanted.poolProps.allocType = cudaMemAllocationTypePinned;
  wanted.poolProps.location.type = cudaMemLocationTypeDevice;
  wanted.bytesize = 64;
  cudaGraphExec_t second_exec;
  SHOW(cudaGraphAddMemFreeNode(&unused, another, nullptr, 0, on_device));
  SHOW(cudaGraphAddMemAllocNode(&unused, graph, nullptr, 0, &wanted));
  SHOW(cudaGraphClone(&another, graph));
  SHOW(cudaGraphDestroyNode(b));
  SHOW(cudaGraphInstantiate(&exec, graph));
  SHOW(cudaGraphInstantiate(&second_exec, graph));
  SHOW(cudaGraphLaunch(exec, s));
  SHOW(cudaGraphLaunch(exec, s));
  SHOW(cudaFreeHost(wanted.dptr));
  SHOW(cudaFree(wanted.dptr));
  SHOW(cudaFree(wanted.dptr));
  SHOW(cudaGraphLaunch(exec, s));
  SHOW(cudaGraphDestroy(nullptr));
  SHOW(cudaGraphExecDestroy(nullptr));
  SHOW(cudaDeviceSynchronize());
}

}  // namespace

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaStreamCreate(&s);
  cudaStreamCreate(&other);
  cudaEventCreate(&event);
  cudaMalloc(&on_device, 16);
  launch(s);
  try_captures();
  try_graphs();
}
