// All that a compiled kernel and the executor know of each other. A kernel reaches the executor
// only through these interfaces, so it links to nothing.
#pragma once

#include <ferry_sim/unseen.h>

#include <cstddef>
#include <cstdint>
#include <typeinfo>

#define FERRY_SIM_THIS_CALL static_cast<const ::ferry_sim::Call*>(__builtin_frame_address(0))

namespace ferry_sim {

#ifdef FERRY_SIM_CHECKED
constexpr bool is_checked = true;
#else
constexpr bool is_checked = false;
#endif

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

/// What a frame pointer points to. All functions of a checked build keep one.
struct Call {
  const Call* outer;
  const void* return_address;
};

enum class Scope { block, device, system };

/// What an atomic makes of the value that was there.
enum class Update : unsigned char { combine, exchange, compare_and_swap };

struct Access {
  enum class Kind { read, write, atomic };

  const volatile void* address;
  std::size_t bytes;
  Kind kind;
  const Call* call;
  bool is_volatile = false;
  bool is_aggregate = false;        ///< It may be of a struct, with its padding.
  Scope scope = Scope::device;      ///< Of an atomic.
  std::size_t alignment = 1;        ///< That the address must have.
  Update update = Update::combine;  ///< Of an atomic.
};

struct Range {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;

  bool holds(std::uintptr_t address) const { return address - start < bytes; }
};

/// What a pointer points to. A size of 0 is not known.
struct Element {
  const std::type_info* pointer_type;
  std::size_t bytes;
  std::size_t alignment;
  bool is_const;
  bool is_scalar;
};

/// The checker, as the code of a checked build sees it from outside a block.
class Monitor {
 public:
  /// Where the calling thread keeps a __shared__ variable. With no name, the dynamic memory.
  virtual void* place_shared(const char* name, std::size_t bytes, const Element& element) = 0;
  /// Of the launch that the calling thread makes next.
  virtual void note_argument(const char* name, const void* pointer, const Element& element) = 0;
  virtual void host_accessed(const Access& access) = 0;
  virtual void host_allocated(const void* block, std::size_t bytes) = 0;
  /// False if that would damage the heap.
  virtual bool host_may_free(const void* block) = 0;

  /// False if the checker has no interest in the host's accesses there.
  bool may_watch(std::uintptr_t address) const {
    return allocations.holds(address) ||
           __atomic_load_n(&watchers[bucket_of(address)], __ATOMIC_RELAXED) != 0;
  }

  static constexpr std::size_t page_bytes = 4096;
  static constexpr std::size_t buckets = 1 << 16;
  static std::size_t bucket_of(std::uintptr_t address) { return address / page_bytes % buckets; }

  Range allocations;
  unsigned watchers[buckets] = {};  ///< How many other pages of interest fall in each bucket.

 protected:
  ~Monitor() = default;
};

/// A switch of fibers that is yet to be made: to `context`, unless that is null, with the caller's
/// own left in `slot`. A kernel makes it itself. Made within a call, it would have to return along
/// another fiber's stack, and the processor's wrong guess at that costs more than the switch.
struct FiberSwitch {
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

enum class Failure { assertion, trap, bad_address, arithmetic, out_of_resources, time_limit };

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
  // A checked build says where the thread is about to wait, and where all chains of calls end.
  const Call* waiting_call = nullptr;
  const void* outermost_return = nullptr;
  /// Memory that was lately found to be of no interest to the observer.
  Range own_stack;
  Range harmless;
  /// Returns the context that has switched back, and its slot.
  FiberSwitch (*jump)(void* context, void** slot) = nullptr;

  FERRY_SIM_INLINED void take(FiberSwitch next_fiber) const {
    if (!next_fiber.context) return;
    const FiberSwitch back = jump(next_fiber.context, next_fiber.slot);
    *back.slot = back.context;
  }

  /// Waits for an aligned group of `warps`, or for the block if that is 0.
  virtual FiberSwitch barrier(bool vote, unsigned warps) = 0;
  virtual unsigned votes_at_barrier() const = 0;
  virtual FiberSwitch exchange(unsigned lanes, unsigned long long value) = 0;
  /// Waits for the lanes that come to this source line together.
  virtual FiberSwitch converge(int line) = 0;
  /// After either of those two.
  virtual Exchange exchanged() const = 0;
  /// Once some thread has waited. If there is no switch to make, the closure's run() returns.
  virtual FiberSwitch end_thread() = 0;

  virtual void grid_barrier() = 0;
  virtual bool is_cooperative() const = 0;
  /// Holds a volatile access back until the warp is in step.
  virtual void step(const Access& access) = 0;
  virtual const Frame*& innermost_frame() = 0;
  virtual void poll() = 0;

  virtual void observe(const Access& access) = 0;
  virtual void observe_fence(Scope scope) = 0;
  /// A checked build calls this now and then, even from a loop that does nothing.
  virtual void observe_running(const Call* call) = 0;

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
