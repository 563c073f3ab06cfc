// All that a compiled kernel and the executor know of each other. A kernel reaches the executor
// only through these interfaces, so it links to nothing.
#pragma once

#include <cstddef>
#include <typeinfo>

// Marks Ferry's own functions, whose accesses the hooks should not see.
#define FERRY_SIM_UNSEEN __attribute__((no_sanitize("thread")))

namespace ferry_sim {

constexpr unsigned warp_lanes = 32;
constexpr unsigned max_block_threads = 1024;
constexpr std::size_t max_static_shared_bytes = std::size_t{48} << 10;
constexpr std::size_t max_shared_bytes = std::size_t{227} << 10;

struct Index {
  unsigned x, y, z;
};

class Block;
class Launcher;

/// What stands between <<< and >>>, and who takes the launch.
struct Configuration {
  Launcher* launcher;
  Index grid;
  Index block;
  std::size_t shared_bytes;
  void* stream;
  bool is_cooperative;
};

/// There is one for each __global__ function.
struct Kernel {
  const std::type_info* tag;  ///< Of a type that is local to the function, and so names it.
  /// Launches `function`, which is this kernel, with a pointer to each argument.
  void (*call)(const void* function, const Configuration& configuration, void** arguments);
  unsigned max_threads;
  std::size_t static_shared_bytes;
  int max_dynamic_shared_bytes;  ///< Negative until the program sets it.
};

/// A kernel's body with its arguments. The bytes may be copied, as they are to a GPU.
struct Closure {
  const Kernel* kernel;
  /// Runs threads from block.first on, until there are no more or one has had to wait.
  void (*run)(const void* bytes, Block& block);
  const void* bytes;
  std::size_t size;
};

class Launcher {
 public:
  virtual void submit(const Configuration& configuration, const Closure& closure) = 0;
  /// What a kernel gets for a pointer argument.
  virtual const void* screen(const void* pointer) { return pointer; }

 protected:
  ~Launcher() = default;
};

/// What the lanes of a warp brought to one collective. It holds until the caller next waits.
struct Exchange {
  unsigned lanes;
  const unsigned long long* values;  ///< By lane.
};

struct Access {
  enum class Kind { read, write, atomic };

  const volatile void* address;
  std::size_t bytes;
  Kind kind;
  bool is_volatile;
  const void* code;
};

/// A switch of fibers that is yet to be made: to `context`, unless that is null, with the caller's
/// own left in `slot`. A kernel makes it itself. Made within a call, it would have to return along
/// another fiber's stack, and the processor's wrong guess at that costs more than the switch.
struct Turn {
  void* context;
  void** slot;
};

/// A loop or a call that a thread is in.
struct Frame {
  const Frame* outer;
  unsigned depth;
  unsigned site;
  std::size_t progress;  ///< The loop's round, or where the call returns to.
};

enum class Scope { block, device, system };
enum class Failure { assertion, trap, bad_address, arithmetic, out_of_resources };

/// The block that an operating-system thread is running. A call is made for the current thread of
/// the block, and the others may run before it returns.
class Block : public Launcher {
 public:
  Index index{};
  Index size{};
  Index grid{};
  Index first{};
  /// size.x, until a thread waits.
  unsigned row_end = 0;
  bool is_observed = false;
  /// Counted down by whatever a spinning thread might do. Below zero, call poll().
  int patience = 0;
  // The kernel's own thread-local variables, which the executor keeps up to date.
  void* thread_index = nullptr;
  Block** current = nullptr;
  /// Returns the context that has switched back, and its slot.
  Turn (*jump)(void* context, void** slot) = nullptr;

  FERRY_SIM_UNSEEN void take(Turn turn) const {
    if (!turn.context) return;
    const Turn back = jump(turn.context, turn.slot);
    *back.slot = back.context;
  }

  /// Waits for an aligned group of `warps`, or for the block if that is 0.
  virtual Turn barrier(bool vote, unsigned warps) = 0;
  virtual unsigned votes_at_barrier() const = 0;
  virtual Turn exchange(unsigned lanes, unsigned long long value) = 0;
  /// Waits for the lanes that come to this source line together.
  virtual Turn converge(int line) = 0;
  /// After either of those two.
  virtual Exchange exchanged() const = 0;
  /// Once some thread has waited. If there is no switch to make, the closure's run() returns.
  virtual Turn end_thread() = 0;

  virtual void grid_barrier() = 0;
  virtual bool is_cooperative() const = 0;
  /// Holds a volatile access back until the warp is in step.
  virtual void step(const Access& access) = 0;
  virtual const Frame*& innermost_frame() = 0;
  virtual void poll() = 0;

  virtual void observe(const Access& access) = 0;
  virtual void observe_fence(Scope scope) = 0;

  virtual const Configuration*& pending_configuration() = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* pointer) = 0;
  /// Ends the launch, and does not return.
  virtual void fail(Failure failure, const char* message) = 0;

 protected:
  ~Block() = default;
};

/// A kernel of a shared object that the library loads. The object's ferry_kernels() gives the last.
struct Listing {
  const Listing* previous;
  const void* function;
  const Kernel* kernel;
  const std::type_info* parameters;  ///< The probe's answer.
};

}  // namespace ferry_sim

// In the stand-in runtime, which a kernel that the library compiles does without.
extern "C" {
__attribute__((visibility("default"))) ferry_sim::Launcher* ferry_host_launcher();
__attribute__((visibility("default"))) void ferry_register_variable(const volatile void* address,
                                                                    std::size_t bytes,
                                                                    bool is_managed);
}
