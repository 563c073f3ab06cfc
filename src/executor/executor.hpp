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

// Runs compiled CUDA kernels: blocks on the thread pool, and a block's threads in a plain loop
// until one has to wait, and from then on as fibers.
namespace ferry::executor {

struct Launch {
  const ferry_sim::Kernel* kernel;
  ferry_sim::Configuration configuration;
  std::vector<std::byte> arguments;
  /// If it is not empty, this has for each parameter the size of what a pointer leads to, if that
  /// is known.
  std::vector<std::optional<std::size_t>> view_bytes{};
};

/// Copies the kernel's arguments, from a pointer to each.
std::vector<std::byte> pack_arguments(const ferry_sim::Kernel& kernel, const void* const* values);

/// Names what the module was compiled with and this processor lacks, if anything.
std::optional<std::string_view> missing_instructions(const ferry_sim::Module& module);

/// "scale<float, 4>"
std::string name_of(const ferry_sim::Kernel& kernel);

struct Fault {
  ferry_sim::Failure failure;
  std::string message;
  std::string kernel{};
  ferry_sim::Index block{};
  /// These differ if the threads of a warp all made the faulty access at once.
  ferry_sim::Index first_thread{};
  ferry_sim::Index last_thread{};
};

/// "kernel k failed in block (0, 0, 0), thread (3, 0, 0): it called __trap()"
std::string to_string(const Fault& fault);

/// What a launch runs on. As it stands, ordinary memory and no one watching.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Each operating-system thread runs its share of a launch within this.
  virtual void as_worker(const std::function<void()>& work) { work(); }
  /// For malloc and free in a kernel.
  /// Aligned for any type of that size.
  virtual void* allocate(std::size_t bytes) {
    return std::aligned_alloc(std::clamp<std::size_t>(bytes & -bytes, 16, 256), bytes);
  }
  virtual void release(void* pointer) { std::free(pointer); }
  /// For printf in a kernel.
  virtual void print(std::string_view text);
  /// A kernel has launched one, which will run if it `is_valid`.
  virtual void note_child(const Launch&, bool /*is_valid*/) {}
  virtual std::unique_ptr<Observer> observe(const Launch&) { return nullptr; }
};

/// Runs a valid launch and then those that it made, up to the first fault.
std::optional<Fault> execute(const Launch& launch, Machine& machine);

/// Whether the caller is a thread of a kernel.
bool in_kernel();
/// From a kernel: runs the launches that its block has made so far.
void run_children_now();
/// From a kernel, or the handler of a signal that it raised: ends the launch, and does not return.
void fail_kernel(ferry_sim::Failure failure, const char* message);

}  // namespace ferry::executor
