// All that compiled kernels and the executor know of each other. The compiler's passes write the
// records here as constants, field by field, so a change to one goes with a change to its pass.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry_sim {

constexpr unsigned warp_lanes = 32;
constexpr unsigned max_block_threads = 1024;
constexpr std::size_t max_static_shared_bytes = std::size_t{48} << 10;
constexpr std::size_t max_shared_bytes = std::size_t{227} << 10;
/// What lies below each thread's stack, and faults when it is touched.
constexpr std::size_t stack_guard_bytes = std::size_t{64} << 10;

struct Index {
  unsigned x, y, z;

  bool operator==(const Index&) const = default;
};

struct Range {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;

  bool holds(std::uintptr_t address) const { return address - start < bytes; }
};

template <class Item>
struct Table {
  Item* first;
  std::size_t count;

  std::span<Item> items() const { return {first, count}; }
};

class Block;
class Checks;
struct Access;
struct Shortcut;

// What a translation unit defines.

/// A place in the user's source.
struct Location {
  const char* folder;  ///< In which the compiler ran.
  const char* file;
  unsigned line;
  unsigned column;
  const Location* caller;  ///< If the function was inlined, its call.
};

/// The type of a value, or of an array's or a pointer's elements.
struct Element {
  const char* type;   ///< Mangled.
  std::size_t bytes;  ///< 0 for void and for an incomplete type.
  std::size_t alignment;
  /// As in ferry::ElementType.
  enum class Kind : std::uint8_t {
    structure,
    boolean,
    signed_integer,
    unsigned_integer,
    real
  } kind;
  bool is_const;
  bool is_scalar;
};

struct Parameter {
  const char* name;
  std::size_t offset;  ///< Among the kernel's packed arguments.
  std::size_t bytes;
  /// A `shared_array` is a FERRY_SHARED_ARRAY.
  enum class Role : std::uint8_t { value, pointer, shared_array } role;
  Element element;
  bool is_restricted = false;
};

/// A kernel's code with a warp as one vector. Its 32 lanes are one row of threads, or two of 16.
struct Widened {
  /// Runs the whole block.
  void (*run)(const void* arguments, Block& block);
  unsigned row_lanes;
  /// Whether lanes work together. If not, any threads may share a vector, and lanes may be absent.
  bool needs_whole_warps;
  /// Whether a block might wait for another, which would then have to be running.
  bool may_wait;
};

/// Widened code takes blockIdx.x * blockDim.x to be less than this, so that no index wraps round.
constexpr unsigned max_widened_columns = 1U << 30;
/// For each lane.
constexpr std::size_t max_widened_local_bytes = std::size_t{16} << 10;

/// There is one for each __global__ function. In device code, its address is the function's.
struct Kernel {
  const char* symbol;
  /// Runs threads from block.first on, until there are no more or one has had to wait.
  void (*run)(const void* arguments, Block& block);
  Table<const Widened> widened;
  const char* why_not_widened;  ///< "FILE:LINE: REASON", if that table is empty.
  Table<const Parameter> parameters;
  std::size_t argument_bytes;
  std::size_t static_shared_bytes;
  unsigned max_threads;
  int max_dynamic_shared_bytes;  ///< Negative until the program sets it.
  unsigned architecture;         ///< The __CUDA_ARCH__ that it was compiled with.
  bool is_checked;
  bool is_of_cccl = false;  ///< Thrust or CUB defines it.
  bool has_fences = false;  ///< Or atomics that order other accesses.
  /// In a checked build that may leave kernels out, this one as a plain build has it.
  const Kernel* unchecked = nullptr;
};

struct Variable {
  /// A `literal` is any constant that the host cannot name, such as a string or a virtual table.
  enum class Space : std::uint8_t { global, constant, managed, literal, shared, dynamic_shared };

  /// A library's module reads this at each use, so that it can be given another module's variable.
  void* address;
  const void* initial_value;  ///< Null for zeros.
  std::size_t bytes;
  const char* symbol;
  const char* name;
  const Location* location;
  Space space;
  Element element;
};

/// The x86-64 levels that kernels are compiled for. Other processors have only the first.
enum class Instructions : std::uint8_t { baseline, avx2, avx512 };

struct Module {
  Table<Kernel* const> kernels;
  Table<Variable> variables;
  Instructions instructions;
};

/// Host code knows a kernel by a stub that launches it, and a variable by a shadow.
struct Shadow {
  const void* host;
  void* device;  ///< The Kernel or the variable. Null if the device's side does not define it.
};

// Where a thread is.

/// An access, a call or a loop of a compiled function.
struct Site {
  const Location* location;  ///< Only in a checked build, and never in a system header's code.
  const void* function;      ///< The same for all sites of one function.
  unsigned order;            ///< Control only comes to a lower one by going round a loop.
};

/// A call or a loop that a thread is in. Frames lie on the thread's stack.
struct Frame {
  const Frame* outer;
  const Site* site;
  std::size_t round;  ///< Of a loop.
};

// How it runs.

/// What stands between <<< and >>>.
struct Configuration {
  Index grid;
  Index block;
  std::size_t shared_bytes;
  void* stream;
  bool is_cooperative;
};

/// What the lanes of a warp brought to one collective. It holds until the caller next waits.
struct Exchange {
  unsigned lanes;
  const std::uint64_t* values;  ///< By lane.
};

/// A switch of fibers that is yet to be made: to `context`, unless that is null, with the caller's
/// own left in `slot`. A kernel makes it itself. Made within a call, it would have to return along
/// another fiber's stack, and the processor's wrong guess at that costs more than the switch.
struct FiberSwitch {
  void* context;
  void** slot;
};

/// The threads in the lanes of one vector.
struct WarpRows {
  /// Threads that differ only in x, which counts up from a multiple of the row's length.
  struct Row {
    Index first;
    unsigned rank;  ///< Of the first.
  };

  std::array<Row, 2> rows;  ///< A row that has no thread repeats the first.
  unsigned lanes;           ///< A bit for each that has a thread.
};

/// A warp that only pauses goes on before the others leave their barrier.
enum class Suspension : unsigned { barrier, pause };

enum class Failure {
  assertion,
  trap,
  bad_address,
  outside_surface,
  arithmetic,
  out_of_resources,
  time_limit,
  unsupported
};

/// What a kernel asks for only when it runs a thread at a time. Each call is for the current one,
/// and the others may run before it returns.
class Threads {
 public:
  /// Waits for an aligned group of `warps`, or for the block if that is 0.
  virtual FiberSwitch barrier(unsigned votes, unsigned warps) = 0;
  virtual unsigned votes_at_barrier() const = 0;
  /// Once some thread has waited. If there is no switch to make, the kernel's run() returns.
  virtual FiberSwitch end_thread() = 0;
  virtual void poll() = 0;

  virtual FiberSwitch exchange(unsigned lanes, std::uint64_t value) = 0;
  /// The same with no value. Unlike that, it orders memory.
  virtual FiberSwitch sync_lanes(unsigned lanes) = 0;
  /// Waits for the lanes that come here together.
  virtual FiberSwitch converge() = 0;
  /// After one of those.
  virtual Exchange exchanged() const = 0;
  /// Holds a volatile access back until the warp is in step. `read` is null for a write.
  virtual void step(const volatile void* read) = 0;

  // For a checked build. The numbers are the taints of observed.hpp.

  /// Returns the taint of what a read is about to load. `shortcut` may be null.
  virtual std::uint32_t observe(const Access& access, const Site* site, Shortcut* shortcut) = 0;
  /// Before an exchange: what goes with the value.
  virtual void offer_taint(std::uint32_t taint) = 0;
  /// After it: what came from a lane that took part.
  virtual std::uint32_t taint_from(unsigned lane) const = 0;
  /// After a vote: that of the bytes for which all the lanes that voted were tainted.
  virtual std::uint32_t taint_of_ballot() const = 0;
  /// Called now and then, even from a loop that does nothing.
  virtual void observe_running() = 0;
  /// Each __shared__ variable is kept here, far from all others.
  virtual void* place_shared(const Variable& variable) = 0;

 protected:
  ~Threads() = default;
};

/// The block that an operating-system thread is running.
class Block {
 public:
  Index index{};
  Index size{};
  Index grid{};
  unsigned dynamic_shared_bytes = 0;
  unsigned multiprocessors = 0;

  // For a thread at a time.
  Threads* threads = nullptr;
  Index first{};
  unsigned row_end = 0;  ///< size.x until a thread waits, and then 0.
  unsigned rank = 0;  ///< Of the current thread, once that is 0. Under an observer, it always is.

  // For widened code.
  const WarpRows* warp = nullptr;  ///< The first of them, and then the one that is running.
  std::size_t warp_count = 0;
  unsigned warp_votes = 0;

  unsigned grid_barriers = 0;
  /// Counted down by whatever a spinning thread might do. Below zero, others get a turn.
  int patience = 0;
  /// The kernel's threadIdx, which the executor keeps up to date.
  Index* thread_index = nullptr;
  /// The current thread's innermost one. A plain build keeps frames only where lanes converge.
  const Frame* frame = nullptr;
  // Known only under an observer.
  Checks* checks = nullptr;
  Range own_stack;
  unsigned rounds = 0;  ///< Of all loops.

  /// Returns the context that has switched back, and its slot.
  FiberSwitch (*jump)(void* context, void** slot) = nullptr;
  unsigned random_bits = 0;

  /// The amount is random, and the same on each run. With a fixed one, a loop that takes and frees
  /// a lock could be stopped with the lock held every time, and no other thread would ever get it.
  void renew_patience() {
    random_bits = random_bits * 1664525 + 1013904223;
    patience = static_cast<int>(random_bits >> 21);
  }

  [[gnu::always_inline]] void take(FiberSwitch next_fiber) {
    if (!next_fiber.context) return;
    const Frame* const mine = frame;
    const FiberSwitch back = jump(next_fiber.context, next_fiber.slot);
    *back.slot = back.context;
    frame = mine;
  }

  /// For a thread that has passed a barrier of the block, and read `grid_barriers` before that.
  virtual void wait_for_grid(unsigned ordinal) = 0;
  /// Some threads can do nothing but spin, and the others have had their turn.
  virtual void stall() = 0;
  virtual bool is_cooperative() const = 0;
  virtual bool is_on_a_stack(std::uintptr_t address) = 0;

  /// False if the launch is refused.
  virtual bool launch(const Kernel& kernel, const Configuration& configuration,
                      const void* arguments) = 0;
  /// As printf, with the arguments packed as a GPU packs them.
  virtual int print(const char* format, const void* arguments) = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* pointer) = 0;
  /// Ends the launch, and does not return.
  virtual void fail(Failure failure, const char* message) = 0;

 protected:
  ~Block() = default;
};

}  // namespace ferry_sim
