// Checks of an OpenCL program's host side, which Oclgrind does not see. In a checked build the
// linker's --wrap sends the program's calls here.
#include <CL/cl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "sdk/journal/journal.hpp"
#include "sdk/opencl/caveats.hpp"

namespace {

bool writes_to_the_log() {
  std::array<char, 64> file{};
  return readlink("/proc/self/fd/2", file.data(), file.size() - 1) > 0 &&
         std::string_view(file.data()).find(ferry::sdk::oclgrind_log_name) !=
             std::string_view::npos;
}

/// Oclgrind runs a kernel only at the next wait or flush.
std::atomic<bool> has_kernel_waiting = false;

[[gnu::destructor]] void note_kernel_left() {
  if (has_kernel_waiting)
    ferry::opencl::note_skipped("all", "in a kernel that the program never waited for");
}

void require_oclgrind() {
  if (!std::getenv("OCLGRIND_DATA_RACES")) {
    ferry::opencl::note_skipped("all", "in OpenCL kernels, since Oclgrind did not run them");
  } else if (!writes_to_the_log()) {
    ferry_memory_checker()->add_caveats(
        {.doubt = "the program has redirected standard error, to which Oclgrind reports"});
  }
}

void lend(const void* start, std::size_t bytes, bool is_written, const char* function) {
  ferry_memory_checker()->lend({reinterpret_cast<ferry::check::Address>(start), bytes, is_written},
                               function);
}

/// Any wait is taken to complete all transfers. That may hide a race, but never invents one.
void note_wait() {
  has_kernel_waiting = false;
  ferry_memory_checker()->end_loans();
}

template <auto Real, class... Arguments>
auto launch(Arguments... arguments) {
  require_oclgrind();
  const cl_int status = Real(arguments...);
  if (status == CL_SUCCESS) has_kernel_waiting = true;
  return status;
}

template <auto Real>
cl_int flush(cl_command_queue queue) {
  has_kernel_waiting = false;
  return Real(queue);
}

/// Querying an event, or setting a callback on it, also counts as waiting for it.
template <auto Real, class... Arguments>
auto wait(Arguments... arguments) {
  note_wait();
  return Real(arguments...);
}

template <auto Real, class... Arguments>
auto transfer(cl_command_queue queue, cl_mem memory, cl_bool blocks, Arguments... arguments) {
  if (blocks != CL_FALSE) note_wait();
  return Real(queue, memory, blocks, arguments...);
}

template <auto Real, class Host, class... Events>
cl_int copy(cl_command_queue queue, cl_mem memory, cl_bool blocks, std::size_t offset,
            std::size_t bytes, Host* host, Events... events) {
  const cl_int status = transfer<Real>(queue, memory, blocks, offset, bytes, host, events...);
  constexpr bool is_read = !std::is_const_v<Host>;
  if (blocks == CL_FALSE && status == CL_SUCCESS)
    lend(host, bytes, is_read, is_read ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer");
  return status;
}

template <auto Real, class... Rest>
void* map(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
          std::size_t offset, std::size_t bytes, Rest... rest) {
  void* const host = transfer<Real>(queue, memory, blocks, flags, offset, bytes, rest...);
  if (blocks == CL_FALSE && host) lend(host, bytes, true, "clEnqueueMapBuffer");
  return host;
}

}  // namespace

// The linker needs a plain symbol for each name, so each is an indirect function (ifunc) that the
// loader resolves to a template's instance. compiler/driver/program_build.cpp lists the same names.
// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
#define FERRY_WRAP(name, handler)                                            \
  extern "C" {                                                               \
  decltype(name) __real_##name;                                              \
  decltype(&name) ferry_resolve_##name() { return &handler<__real_##name>; } \
  [[gnu::ifunc("ferry_resolve_" #name)]] decltype(name) __wrap_##name;       \
  }
FERRY_WRAP(clEnqueueNDRangeKernel, launch)
FERRY_WRAP(clEnqueueTask, launch)
FERRY_WRAP(clFlush, flush)
FERRY_WRAP(clReleaseCommandQueue, flush)
FERRY_WRAP(clFinish, wait)
FERRY_WRAP(clWaitForEvents, wait)
FERRY_WRAP(clGetEventInfo, wait)
FERRY_WRAP(clSetEventCallback, wait)
FERRY_WRAP(clEnqueueReadBuffer, copy)
FERRY_WRAP(clEnqueueWriteBuffer, copy)
FERRY_WRAP(clEnqueueMapBuffer, map)
FERRY_WRAP(clEnqueueReadBufferRect, transfer)
FERRY_WRAP(clEnqueueWriteBufferRect, transfer)
FERRY_WRAP(clEnqueueReadImage, transfer)
FERRY_WRAP(clEnqueueWriteImage, transfer)
FERRY_WRAP(clEnqueueMapImage, transfer)
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
