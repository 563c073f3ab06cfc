// The interface between a checked build's kernels and the checker, in addition to abi.hpp. The
// passes in compiler/observe/ insert the calls, and sdk/cuda/device/observed_*.cpp define them.
#pragma once

#include "executor/abi.hpp"

namespace ferry_sim {

// Accesses.

enum class Scope : std::uint8_t { block, device };

/// How an atomic changes the value in memory.
enum class Update : std::uint8_t { combine, store, exchange, compare_and_swap };

/// What the compiler knows about an access. Kernels pass it as one 64-bit word.
struct alignas(8) AccessTraits {
  enum class Kind : std::uint8_t { read, write, atomic };
  static constexpr std::uint8_t no_parameter = 0xff;

  bool is_atomic() const { return kind == Kind::atomic || is_atomic_load; }
  /// "Strong" is PTX's word for an access that another thread may make at the same time.
  bool is_strong() const { return is_volatile || is_atomic(); }

  Kind kind;
  bool is_volatile : 1 = false;
  bool is_aggregate : 1 = false;  ///< The access may cover a struct, padding included.
  bool is_atomic_load : 1 = false;
  bool acquires : 1 = false;
  bool releases : 1 = false;
  bool polls : 1 = false;       ///< The value read helps to decide a loop's exit.
  bool is_guess : 1 = false;    ///< A compare-and-swap at this address may test the value read.
  bool is_dropped : 1 = false;  ///< Nothing uses the value read.
  Scope scope = Scope::device;
  Update update = Update::combine;
  std::uint8_t alignment = 1;             ///< The alignment that the address must have.
  std::uint8_t parameter = no_parameter;  ///< The kernel parameter that the address comes from.
  bool is_by_cccl = false;                ///< Thrust, CUB or libcu++ makes the access.
  std::uint8_t unused = 0;
};

struct Access : AccessTraits {
  const volatile void* address;
  std::size_t bytes;
};

/// The bytes that an 8- or 16-bit atomic of libcu++ is meant for. libcu++ implements such an atomic
/// on the whole word around them.
struct NarrowAtomic {
  const void* address;
  unsigned bytes;  ///< 0 while the thread is in no such atomic.
  bool only_stores;
};

/// The steps of an asynchronous copy. The first values match AsyncStep in the SDK's headers.
enum class CopyStep : unsigned {
  begin_copy,
  end_copy,
  commit,
  wait_for_groups,
  wait_for_all,
  tie_to_mbarrier,
  wait_at_mbarrier
};

// Tracking of unset values and NaNs.

/// Says what is wrong with one byte, and is 0 if nothing is. The low bits identify the origin,
/// which is the first load of an unset byte or the place where a NaN was made. A larger mark is a
/// worse one.
using Mark = std::uint16_t;
constexpr Mark unset_mark = 0x8000;     ///< The byte is unset. It has no origin until it is loaded.
constexpr Mark computed_mark = 0x4000;  ///< The byte was computed from its origin, not just copied.
constexpr Mark origin_bits = 0x3fff;

/// Accompanies each value in a checked kernel. The high half is a Mark, and the low half has a bit
/// for each of the value's bytes that has that mark. A value with nothing wrong is "sound", and has
/// the taint 0.
using Taint = std::uint32_t;
constexpr std::size_t most_tainted_bytes = 16;

constexpr Taint first_bytes(std::size_t count) {
  return count < most_tainted_bytes ? (Taint{1} << count) - 1 : 0xffff;
}
constexpr Mark mark_of(Taint taint) { return static_cast<Mark>(taint >> 16); }
constexpr Taint make_taint(Mark mark, Taint bytes) {
  return mark == 0 || (bytes & 0xffff) == 0 ? 0 : Taint{mark} << 16 | (bytes & 0xffff);
}

/// The uses for which an unset value is an error.
enum class Use : unsigned { branch, address, atomic, print, store };

/// Describes a thread's local variable that has to stay in memory. The variable lies on the stack,
/// between two margins that absorb a small overrun.
struct Local {
  static constexpr std::size_t margin_bytes = 64;

  Local* outer;  ///< The local variable that the thread created before this one.
  std::byte* data;
  std::size_t bytes;
  Mark* marks;  ///< One mark for each byte.
  const char* name;
  std::size_t element_bytes;
};

/// Returns whether the access is misaligned within the variable. A GPU's compiler may align the
/// variable as it likes, so only the offset from its start counts.
inline bool is_askew(const Local& local, const Access& access) {
  const auto offset = reinterpret_cast<std::uintptr_t>(access.address) -
                      reinterpret_cast<std::uintptr_t>(local.data);
  return offset < local.bytes && (offset & (access.alignment - 1U)) != 0;
}

/// A local variable larger than this keeps its marks on the heap.
constexpr std::size_t most_bytes_marked_on_stack = 16384;

// The fast path for an access that is like one which the checker has just accepted.

/// A logical clock, which advances whenever a block begins or threads synchronise.
using Time = std::uint64_t;

/// The race check's record of one access. The time also identifies the operation and the block.
struct Stamp {
  static constexpr unsigned trace_bits = 17;
  static constexpr unsigned thread_bits = 10;
  static constexpr unsigned time_bits = 36;

  std::uint64_t trace : trace_bits;
  std::uint64_t thread : thread_bits;
  Time time : time_bits;           ///< 0 if no access has been recorded.
  std::uint64_t is_in_flight : 1;  ///< The access is an asynchronous copy not yet waited for.
};

/// A cache that each access in the code has. The checker fills it after it accepts an access. The
/// kernel can then check later accesses from that site to the same page by itself, by comparing two
/// stamps.
struct Shortcut {
  struct Stamps {
    Stamp* first;
    std::size_t shift;  ///< Shifting an offset right by this gives its stamp's index.
  };

  std::uint64_t epoch;  ///< The shortcut is valid while this equals Checks::epoch.
  const Site* caller;   ///< The call site of the function that contains the access.
  std::uintptr_t start;
  std::size_t bytes;
  std::size_t alignment_bits;  ///< The bits that must be zero in an offset.
  Stamps reads;
  Stamps writes;
  Time horizon;                 ///< No stamp older than this can race.
  std::uint64_t trace;          ///< The trace to put in new stamps.
  std::uint8_t* written;        ///< A bit for each byte, set once the byte is written.
  std::uint64_t* bytes_stored;  ///< A store adds its size to this counter.
  bool* visitors;               ///< For each thread, whether it has made this access.
};

/// The checker's interface for the block that it watches. Each call acts for the current thread.
class Checks {
 public:
  /// The times that a shortcut compares stamps with.
  struct Times {
    Time began;
    Time resumed;  ///< When the block last began to run. All later stamps are its own.
    Time barrier;  ///< The latest barrier of the whole block, or else `resumed`.
    Time now;
  };

  std::uint64_t epoch = 0;
  Times times{};

  /// The head of each thread's list of local variables, which is the newest one.
  std::array<Local*, max_block_threads> locals{};
  bool has_unlisted_locals = false;
  std::array<NarrowAtomic, max_block_threads> narrow_atomics{};
  /// Carries the taints of a call's arguments to the callee, and those of its result back.
  std::array<std::uintptr_t, 64> passed{};

  // In these functions, a null `local` means that the address is not on the thread's stack.

  /// Returns the taint of a value that is being loaded.
  virtual Taint taint_at(const void* address, std::size_t bytes, const Local* local,
                         const Site* site) = 0;
  /// Called after a store of a tainted value. If the store is over 16 bytes, the taint applies to
  /// all of its bytes.
  virtual void stored(const void* address, std::size_t bytes, Taint taint, const Local* local,
                      const Site* site) = 0;
  /// Records a read of an unset variable that is not in memory, and returns the taint with this
  /// read as its origin.
  virtual Taint read_unset(Taint taint, const char* name, const Site* site) = 0;
  virtual Taint shuffled_from_absent(unsigned source, const Site* site) = 0;
  virtual void used(Taint taint, Use use, const Site* site) = 0;

  /// Reports that an operation made a NaN from operands that were not NaNs, and returns its taint.
  virtual Taint made_nan(const char* operation, std::span<const double> operands,
                         const Site* site) = 0;
  /// Reports that `value` became infinite when it was converted to a float of `bits` bits.
  virtual void overflowed_float(double value, unsigned bits, const Site* site) = 0;
  virtual void wrapped_in_cast(double value, std::int64_t result, unsigned bits,
                               const Site* site) = 0;
  /// Reports that the product a * b, which is part of an address, does not fit an int.
  virtual void overflowed_index(int a, int b, const Site* site) = 0;

  /// Reports a subscript that is outside its array, where that is a row or a member of something
  /// larger. The access has not been made yet.
  virtual void overran_array(const void* address, std::int64_t index, std::uint64_t count,
                             const Local* local, const Site* site) = 0;
  /// Reports an invalid access to a stack. `local` is the variable that the access is in or has
  /// strayed from, if any. Returns false to end the launch.
  virtual bool misused_stack(const Access& access, const Local* local, const Site* site) = 0;

  virtual void fenced(Scope scope) = 0;
  virtual void copied_async(CopyStep step, unsigned groups) = 0;

 protected:
  ~Checks() = default;
};

}  // namespace ferry_sim
