// The interface between compiled kernels and the executor. The compiler's passes emit these records
// as constants, field by field, so a change to a record needs a matching change to its pass.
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
/// The size of the guard region below each thread's stack, which faults when it is touched.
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
  const char* folder;  ///< The compiler's working directory.
  const char* file;
  unsigned line;
  unsigned column;
  const Location* caller;  ///< The call site, if the function was inlined.
};

/// The type of a value, or of an array's or a pointer's elements.
struct Element {
  const char* type;   ///< The type's mangled name.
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
  std::size_t offset;  ///< The byte offset in the kernel's packed arguments.
  std::size_t bytes;
  /// A `shared_array` is a FERRY_SHARED_ARRAY.
  enum class Role : std::uint8_t { value, pointer, shared_array } role;
  Element element;
  bool is_restricted = false;
};

/// A widened form of a kernel, which runs a warp as one vector. The 32 lanes hold one row of 32
/// threads or two rows of 16, where a row is a run of threads that differ only in threadIdx.x.
struct Widened {
  /// Runs the whole block.
  void (*run)(const void* arguments, Block& block);
  unsigned row_lanes;
  /// Whether the lanes cooperate, as in a shuffle. If they do not, any threads may share a vector,
  /// and some lanes may have no thread.
  bool needs_whole_warps;
  /// Whether a block might wait for another, which would then have to be running.
  bool may_wait;
};

/// Widened code assumes that blockIdx.x * blockDim.x is less than this, so no index wraps round.
constexpr unsigned max_widened_columns = 1U << 30;
/// The most local memory that one lane of a widened kernel may have.
constexpr std::size_t max_widened_local_bytes = std::size_t{16} << 10;

/// Describes one __global__ function. In device code, the function's address is that of this
/// record.
struct Kernel {
  const char* symbol;
  /// Runs the block's threads in turn from block.first, until all have run or one has had to wait.
  void (*run)(const void* arguments, Block& block);
  Table<const Widened> widened;
  const char* why_not_widened;  ///< "FILE:LINE: REASON", if `widened` is empty.
  Table<const Parameter> parameters;
  std::size_t argument_bytes;
  std::size_t static_shared_bytes;
  unsigned max_threads;
  int max_dynamic_shared_bytes;  ///< Negative until the program sets it.
  unsigned architecture;         ///< The __CUDA_ARCH__ that it was compiled with.
  bool is_checked;
  bool is_of_cccl = false;  ///< Whether Thrust or CUB defines the kernel.
  /// Whether the kernel has fences, or atomics with release ordering. Only a checked build sets
  /// this.
  bool has_fences = false;
  /// The same kernel without checks, if this is a checked build that may skip some kernels or
  /// blocks.
  const Kernel* unchecked = nullptr;
};

struct Variable {
  /// A `literal` is any constant that the host cannot name, such as a string or a virtual table.
  enum class Space : std::uint8_t { global, constant, managed, literal, shared, dynamic_shared };

  /// In a module that the library loads, code reads the variable's address from here, so that the
  /// loader can substitute another module's variable.
  void* address;
  const void* initial_value;  ///< Null if the variable starts as zeros.
  std::size_t bytes;
  const char* symbol;
  const char* name;
  const Location* location;
  Space space;
  Element element;
};

/// The x86-64 levels that kernels are compiled for. Other architectures always use `baseline`.
enum class Instructions : std::uint8_t { baseline, avx2, avx512 };

struct Module {
  Table<Kernel* const> kernels;
  Table<Variable> variables;
  Instructions instructions;
};

/// Pairs a host symbol with its device counterpart. Host code refers to a kernel by the stub that
/// launches it, and to a device variable by a placeholder, which is called its shadow.
struct Shadow {
  const void* host;
  void* device;  ///< The Kernel or the variable. Null if the device's side does not define it.
};

// Where a thread is.

/// An access, a call or a loop of a compiled function.
struct Site {
  /// Set only in a checked build, and never for the code of a system header.
  const Location* location;
  const void* function;  ///< Identifies the function that contains the site.
  unsigned order;        ///< Rises along the control flow, except where a loop repeats.
};

/// A call or a loop that a thread is in. Frames lie on the thread's stack.
struct Frame {
  const Frame* outer;
  const Site* site;
  std::size_t round;  ///< The iteration number, if the frame is a loop's.
};

// How a kernel runs.

/// A launch's configuration, as written between <<< and >>>.
struct Configuration {
  Index grid;
  Index block;
  std::size_t shared_bytes;
  void* stream;
  bool is_cooperative;
};

/// The values that a warp's lanes contributed to one collective, such as a shuffle. They stay valid
/// until the caller next waits.
struct Exchange {
  unsigned lanes;
  const std::uint64_t* values;  ///< Indexed by lane.
};

/// A fiber switch that the kernel has yet to make: jump to `context`, and save the current context
/// in `slot`. A null `context` means that no switch is needed. The kernel makes the switch itself,
/// because a call that switched would return on another fiber's stack, and the mispredicted return
/// would cost more than the switch.
struct FiberSwitch {
  void* context;
  void** slot;
};

/// The threads in the lanes of one vector.
struct WarpRows {
  /// Threads that differ only in x, which counts up from a multiple of the row's length.
  struct Row {
    Index first;
    unsigned rank;  ///< The first thread's linear index in the block.
  };

  std::array<Row, 2> rows;  ///< An empty second row is a copy of the first.
  unsigned lanes;           ///< A bit for each lane that has a thread.
};

/// Why a warp of a widened kernel stops. Paused warps resume before any warp leaves a barrier.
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

/// The services that a kernel needs only when it runs one thread at a time. Each call acts for the
/// current thread, and other threads may run before it returns.
class Threads {
 public:
  /// Waits for the caller's aligned group of `warps` warps, or for the whole block if `warps` is 0.
  virtual FiberSwitch barrier(unsigned votes, unsigned warps) = 0;
  virtual unsigned votes_at_barrier() const = 0;
  /// Ends the current thread. It is called only after some thread of the block has waited. If it
  /// returns no switch, the kernel's run() returns.
  virtual FiberSwitch end_thread() = 0;
  virtual void poll() = 0;

  virtual FiberSwitch exchange(unsigned lanes, std::uint64_t value) = 0;
  /// Waits for `lanes` as exchange() does, but passes no value. Unlike exchange(), it orders
  /// memory.
  virtual FiberSwitch sync_lanes(unsigned lanes) = 0;
  /// Waits for the lanes that control flow brings to this point together.
  virtual FiberSwitch converge() = 0;
  /// Returns the result of the caller's latest exchange(), sync_lanes() or converge().
  virtual Exchange exchanged() const = 0;
  /// Delays a volatile access until the warp's lanes that are further behind have caught up. `read`
  /// is the address that is to be read, or null for a write.
  virtual void step(const volatile void* read) = 0;

  // The rest serve a checked build. Each std::uint32_t is a Taint from observed.hpp.

  /// Reports an access that is about to be made. For a read, returns the taint of the value that it
  /// will load. `shortcut` may be null.
  virtual std::uint32_t observe(const Access& access, const Site* site, Shortcut* shortcut) = 0;
  /// Sets the taint that goes with the caller's value in its next exchange.
  virtual void offer_taint(std::uint32_t taint) = 0;
  /// After an exchange, returns the taint that `lane` offered. That lane must have taken part.
  virtual std::uint32_t taint_from(unsigned lane) const = 0;
  /// After a vote, returns the taint of the ballot. A byte of the ballot is tainted if every lane
  /// that voted in that byte offered a tainted value.
  virtual std::uint32_t taint_of_ballot() const = 0;
  /// Lets the checker stop an endless kernel. It is called periodically, even from an empty loop.
  virtual void observe_running() = 0;
  /// Returns the address of a __shared__ variable. The checker keeps each one far from all others.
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

  // These are used when the kernel runs one thread at a time.
  Threads* threads = nullptr;
  Index first{};
  unsigned row_end = 0;  ///< Where the loop over x ends: size.x until a thread waits, then 0.
  /// The current thread's linear index in the block. It is valid only once `row_end` is 0, which is
  /// always so under an observer.
  unsigned rank = 0;

  // These are used by widened code.
  const WarpRows* warp = nullptr;  ///< The first warp at the start, and then the running one.
  std::size_t warp_count = 0;
  unsigned warp_votes = 0;

  unsigned grid_barriers = 0;
  /// Operations that a spinning thread might repeat, such as atomics, count this down. When it
  /// falls below zero, other threads get a turn.
  int patience = 0;
  /// The kernel's threadIdx, which the executor keeps up to date.
  Index* thread_index = nullptr;
  /// The current thread's innermost frame. A plain build keeps frames only on the way to a point
  /// where lanes converge.
  const Frame* frame = nullptr;
  // These are set only under an observer.
  Checks* checks = nullptr;
  Range own_stack;
  unsigned rounds = 0;  ///< Counts the iterations of all loops.

  /// Switches fibers. When a fiber switches back, it returns that fiber's context and the slot in
  /// which to save it.
  FiberSwitch (*jump)(void* context, void** slot) = nullptr;
  unsigned random_bits = 0;

  /// Refills `patience` with a pseudo-random amount, whose sequence is the same on each run. With a
  /// fixed amount, a loop that takes and frees a lock could be paused with the lock held every
  /// time, and no other thread would ever get it.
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

  /// Waits at the grid's barrier. The caller reads `grid_barriers`, passes a barrier of the block,
  /// and then gives the value that it read as `ordinal`.
  virtual void wait_for_grid(unsigned ordinal) = 0;
  /// Reports that some threads can only spin, although the block's other threads have had a turn.
  virtual void stall() = 0;
  virtual bool is_cooperative() const = 0;
  virtual bool is_on_a_stack(std::uintptr_t address) = 0;

  /// Queues a launch from device code. Returns false if the launch is invalid.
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
