#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executor/abi.hpp"
#include "executor/observer.hpp"

// Runs compiled CUDA kernels. Blocks run on the thread pool. Unless the kernel is widened, a
// block's threads run in a plain loop until one has to wait, and from then on as fibers.
namespace ferry::executor {

struct Launch {
  const ferry_sim::Kernel* kernel;
  ferry_sim::Configuration configuration;
  std::vector<std::byte> arguments;
  /// For each parameter, the size of the memory that it points to, where that is known. The vector
  /// may be empty.
  std::vector<std::optional<std::size_t>> view_bytes{};
};

/// Packs the kernel's arguments into one buffer. `values` has a pointer to each argument.
std::vector<std::byte> pack_arguments(const ferry_sim::Kernel& kernel, const void* const* values);

/// Returns the instruction set that the module needs and this processor lacks, if there is one.
std::optional<std::string_view> missing_instructions(const ferry_sim::Module& module);

/// Returns the kernel's name for messages, such as "scale<float, 4>".
std::string name_of(const ferry_sim::Kernel& kernel);

struct Fault {
  ferry_sim::Failure failure;
  std::string message;
  std::string kernel{};
  ferry_sim::Index block{};
  /// The range of threads that may be at fault. It has several if a widened warp made the access.
  ferry_sim::Index first_thread{};
  ferry_sim::Index last_thread{};
};

/// "kernel k failed in block (0, 0, 0), thread (3, 0, 0): it called __trap()"
std::string to_string(const Fault& fault);

/// The environment that a launch runs in. By default it has ordinary memory and no observer.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Each operating-system thread calls this with its share of a launch as `work`.
  virtual void as_worker(const std::function<void()>& work) { work(); }
  /// Serves malloc in a kernel, as release() serves free. The result is aligned for any type of
  /// that size.
  virtual void* allocate(std::size_t bytes) {
    return std::aligned_alloc(std::clamp<std::size_t>(bytes & -bytes, 16, 256), bytes);
  }
  virtual void release(void* pointer) { std::free(pointer); }
  /// For printf in a kernel.
  virtual void print(std::string_view text);
  /// Reports that a kernel has made a launch of its own, which will run only if `is_valid`.
  virtual void note_child(const Launch&, bool /*is_valid*/) {}
  virtual std::unique_ptr<Observer> observe(const Launch&) { return nullptr; }
};

/// Runs a valid launch, and then the launches that its kernel made. Stops at the first fault.
std::optional<Fault> execute(const Launch& launch, Machine& machine);

/// Whether the caller is a thread of a kernel.
bool in_kernel();
/// Runs the launches that the current block has made so far. Only a kernel's thread may call it.
void run_children_now();
/// Ends the launch, and does not return. The caller is a kernel's thread, or the handler of a
/// signal that the kernel raised.
void fail_kernel(ferry_sim::Failure failure, const char* message);

}  // namespace ferry::executor
