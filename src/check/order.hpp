#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "check/symbols/sites.hpp"
#include "executor/abi.hpp"

namespace ferry::check {

using StreamId = std::uint64_t;
constexpr StreamId host_stream = 0;
constexpr StreamId legacy_stream = 1;
/// Each id from here on stands for a chain of graph nodes that run one after another.
constexpr StreamId first_graph_stream = StreamId{1} << 61;
/// Each id from here on stands for a host thread other than the first.
constexpr StreamId first_thread_stream = StreamId{1} << 62;

constexpr bool is_host(StreamId stream) {
  return stream == host_stream || stream >= first_thread_stream;
}

/// A vector clock: a set of operations that, with each member, holds all that come before it.
/// Operations are numbered as they are issued, and the set holds every one up to floor().
class Clock {
 public:
  bool covers(StreamId stream, std::uint64_t number) const;
  void add(StreamId stream, std::uint64_t number) { latest_[stream] = number; }
  void add(const Clock& other);
  void add_all_up_to(std::uint64_t number);
  std::uint64_t floor() const { return floor_; }
  /// For each stream, its last operation above the floor.
  const std::map<StreamId, std::uint64_t>& latest() const { return latest_; }

 private:
  std::uint64_t floor_ = 0;
  std::map<StreamId, std::uint64_t> latest_;
};

/// A launch, a copy or another command in a stream; or what the host does between two calls.
struct Operation {
  struct Argument {
    std::string name;
    Address pointer;
    std::size_t parameter;  ///< The index among all the kernel's parameters, pointers or not.
    bool is_restricted;
    /// Another argument points into the same allocation, and one of the two is __restrict__.
    bool may_alias = false;
    std::optional<std::size_t> bytes{};  ///< The size of the view, if the library passed one.
  };

  /// Returns the argument for that parameter, or null if the parameter is not a pointer.
  const Argument* argument(std::size_t parameter) const {
    const auto found = std::ranges::find(arguments, parameter, &Argument::parameter);
    return found == arguments.end() ? nullptr : &*found;
  }

  StreamId stream = host_stream;
  std::uint64_t number = 0;
  Clock clock{};  ///< This operation and all that are sure to come before it.
  std::string function{};
  Stack call{};
  StreamId issuer = host_stream;   ///< The host thread that issued it.
  std::uint64_t graph_launch = 0;  ///< For a graph's node, the number of the graph's launch.
  // A stream-ordered allocation or free counts as a write of the whole allocation.
  bool allocates = false;
  bool frees = false;
  /// It may go on after its call returns, as a cudaMemcpy from pageable memory may.
  bool outlasts_its_call = false;

  // The remaining members apply only to launches.
  std::string kernel{};
  ferry_sim::Index grid{};
  ferry_sim::Index block{};
  std::size_t shared_bytes = 0;
  std::vector<Argument> arguments{};
  bool is_of_cccl = false;  ///< The kernel is Thrust's or CUB's.
  bool is_refused = false;
  bool has_begun = false;
  bool may_alias = false;  ///< Some argument has `may_alias` set.
  bool has_views = false;  ///< Some argument is a view that is smaller than its allocation.
  bool has_used_atomics = false;
  bool was_ordered_by_signals = false;
  /// It has synchronised through a flag with the host or with another launch.
  bool has_signalled_with_others = false;
  bool is_trial = false;
};

using OperationPtr = std::shared_ptr<Operation>;

/// Tracks the ordering that CUDA guarantees among streams, whatever order they really run in here.
/// Each host thread knows only of its own waits, and of those that it has learnt of by
/// synchronising with other threads. A thread whose start was not seen, such as one of a library's
/// pool, is assumed to have synchronised with all others.
class Order {
 public:
  /// Returns the operations that new work in the stream would come after. A blocking stream and the
  /// legacy stream wait for each other.
  Clock predecessors(StreamId stream, bool is_blocking);
  OperationPtr submit(StreamId stream, bool is_blocking, const Operation* after = nullptr);
  /// Submits a graph's node, which comes after only these operations. `after` must not be empty.
  OperationPtr submit_node(std::span<const OperationPtr> after);
  void note_done() { --unfinished_; }
  std::size_t unfinished() const { return unfinished_; }

  // The following functions act on the calling thread.

  void host_waits_for(const Clock& work);
  void host_waits_for_all();
  /// Returns the operation that stands for what the thread has done since it last synchronised or
  /// submitted work.
  const OperationPtr& host();
  /// `object` is a mutex, an atomic or the like.
  void host_releases(const void* object);
  void host_acquires(const void* object);
  /// The parent calls create_thread(), and the new thread calls begin_thread() with the same
  /// `start`.
  void create_thread(const void* start);
  void begin_thread(const void* start);
  void end_thread();
  /// Ends another thread, which is known to be done.
  void join_thread(const void* start);

  // The following queries take all host threads into account.

  bool has_host_waited_for(StreamId stream, std::uint64_t number) const;
  bool has_host_waited_for_all() const { return ends_.empty() && threads_.size() == 1; }
  /// Whether all that is yet to run comes after what the host does now.
  bool is_all_after_the_host() const { return unfinished_ == 0 && threads_.size() == 1; }
  /// No operation up to this number can race with one that is yet to run.
  std::uint64_t settled() const;

 private:
  struct End {
    std::uint64_t first;  ///< The stream's first operation since the host last caught up with it.
    OperationPtr last;
    bool is_blocking;
  };

  struct HostThread {
    StreamId stream;
    std::thread::id id;
    const void* start = nullptr;
    Clock clock{};
    OperationPtr stretch{};
  };

  OperationPtr append(StreamId stream, bool is_blocking, Clock before);
  HostThread& caller();
  void learn(const Clock& work);
  void forget_ends_in(const Clock& work);

  std::uint64_t count_ = 0;
  std::size_t unfinished_ = 0;
  std::map<StreamId, End> ends_;  // Only for streams that the host has not caught up with.
  std::set<std::uint64_t> firsts_;
  std::vector<HostThread> threads_{{host_stream, std::this_thread::get_id()}};
  StreamId next_thread_stream_ = first_thread_stream;
  std::unordered_map<const void*, Clock> released_;
};

}  // namespace ferry::check
