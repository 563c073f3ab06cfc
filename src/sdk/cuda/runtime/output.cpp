#include "sdk/cuda/runtime/output.hpp"

#include <cstdio>
#include <mutex>
#include <string>

#include "core/arithmetic.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"

namespace ferry::cudart {
namespace {

struct Output {
  void flush() {
    if (is_withheld) return;
    std::fwrite(held.data(), 1, held.size(), stdout);
    held.clear();
  }

  std::mutex mutex;
  std::string held;
  bool is_withheld = false;
};

Output& output() {
  static auto* const kept = new Output;  // Never destroyed: kernels may run at exit.
  return *kept;
}

}  // namespace

void print_from_kernel(std::string_view text) {
  const std::lock_guard lock(output().mutex);
  if (output().held.size() < mib) output().held += text;
  if (!checker() || output().held.size() >= mib) output().flush();
}

void flush_output() {
  const std::lock_guard lock(output().mutex);
  output().flush();
}

void withhold_output() {
  const std::lock_guard lock(output().mutex);
  output().is_withheld = true;
}

void explain_withheld_output() {
  const std::lock_guard lock(output().mutex);
  // A destructor that runs later may launch and wait.
  output().is_withheld = false;
  if (output().held.empty()) return;
  output().held.clear();
  std::fputs(
      "ferry: what a kernel printed is lost, as on a GPU, since the program ended without waiting "
      "for it. Call cudaDeviceSynchronize() after the launch.\n",
      stderr);
}

}  // namespace ferry::cudart
