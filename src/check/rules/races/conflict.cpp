#include "check/rules/races/conflict.hpp"

#include "check/footprint.hpp"
#include "core/arithmetic.hpp"

namespace ferry::check {

using enum Access::Kind;
using memory_model::Ruling;

Conflict::Conflict(Finding& finding, const MemoryAccess& access, First first)
    : finding_(finding),
      operation_(access.operation),
      first_(std::move(first)),
      later_thread_(access.thread),
      allocation_start_(access.allocation->start),
      first_element_(access.address),
      is_shared_(access.allocation->is_shared()),
      is_random_state_(access.allocation->has_random_states()),
      allocation_name_(operand_of(access).name()),
      element_(operand_of(access).element_at(access.address, access.bytes)),
      unit_(unit_of(*access.allocation, access.bytes)),
      conflicting_(divide_up(access.allocation->bytes, unit_.bytes)) {}

bool Conflict::add(const MemoryAccess& access, const memory_model::Pair& pair) {
  const Access::Kind earlier = pair.earlier.kind;
  has_reads_ |= access.kind == read || earlier == read;
  has_atomics_ |= access.kind == atomic || earlier == atomic;
  has_several_elements_ |= access.address != first_element_;
  has_several_warps_ |= pair.distance != Distance::warp;
  if (access.allocation->start == allocation_start_) {
    conflicting_.set(
        access.offset() / unit_.bytes,
        std::min(divide_up(access.offset() + access.bytes, unit_.bytes), conflicting_.size()));
    if (access.kind == write && earlier == write) ++stores_;
  }
  return finding_.kind == Kind::same_value_stores && !is_same_value_idiom();
}

bool Conflict::note_values(bool are_equal) {
  ++(are_equal ? equal_stores_ : unequal_stores_);
  return finding_.kind == Kind::same_value_stores && !is_same_value_idiom();
}

bool Conflict::is_same_value_idiom() const {
  const bool is_plain =
      first_.ruling == Ruling::unordered || first_.ruling == Ruling::volatile_data;
  return is_plain && first_.pair.distance != Distance::operation && !has_reads_ && !has_atomics_ &&
         unequal_stores_ == 0 && !(has_several_warps_ && has_several_elements_);
}

bool Conflict::is_at_one_line() const {
  const Place& here = finding_.party.place;
  return finding_.other && here.line == finding_.other->place.line &&
         here.file == finding_.other->place.file;
}

std::string Conflict::message() const {
  const Party other = finding_.other.value_or(Party{});
  if (first_.ruling == Ruling::copy_in_flight) {
    return fmt::format(
        "a thread of kernel {} {} {}, which an asynchronous copy may still be writing",
        operation_->kernel, verb_of(first_.pair.later.kind), element_);
  }
  if (operation_->frees)
    return fmt::format("{} frees {} while {} may still use it", operation_->function,
                       allocation_name_, subject_of(other));
  if (first_.earlier_operation.allocates) {
    return fmt::format("{} {} {}, which may not have been allocated yet",
                       subject_of(finding_.party), verb_of(first_.pair.later.kind), element_);
  }
  if (first_.pair.distance == Distance::operation) {
    return fmt::format("{} {} {} while {} may still {} it", subject_of(finding_.party),
                       verb_of(first_.pair.later.kind), element_, subject_of(other),
                       first_.pair.earlier.kind == read ? "read" : "write");
  }
  const char* const whose = first_.pair.distance == Distance::warp ? "another lane of its warp"
                            : first_.pair.distance == Distance::block
                                ? "another thread of its block"
                                : "a thread of another block";
  if (has_reads_ || stores_ == 0) {
    return fmt::format("a thread of kernel {} {} {}, which {} {}, with nothing to order the two",
                       operation_->kernel, verb_of(first_.pair.later.kind), element_, whose,
                       verb_of(first_.pair.earlier.kind));
  }
  const std::size_t elements = conflicting_.count();
  const std::string_view same = unequal_stores_ == 0 && equal_stores_ != 0
                                    ? " Each stores the same value as the one before it."
                                    : "";
  if (elements == 1 || is_shared_ || stores_ < 2 * elements) {
    return fmt::format(
        "{} threads of kernel {} store to {}{}, with nothing to order them.{}",
        stores_ > elements && !is_shared_ ? "many" : "different", operation_->kernel, element_,
        elements == 1 ? "" : fmt::format(" and {}", counted(elements - 1, "other")), same);
  }
  return fmt::format(
      "many threads of kernel {} store to the same elements of {}: {} stores fall on {}, first on "
      "{}.{}",
      operation_->kernel, allocation_name_, format_count(stores_ + elements),
      unit_.counted(elements), element_.substr(0, element_.find(" of ")), same);
}

std::string Conflict::cause_across_operations() const {
  if (operation_->graph_launch != 0 &&
      operation_->graph_launch == first_.earlier_operation.graph_launch) {
    return "They are nodes of a graph, and no edges lead from one to the other. Add the "
           "dependency. In a capture, use one stream, or cudaEventRecord and cudaStreamWaitEvent.";
  }
  if (operation_->frees && is_host(operation_->stream))
    return "For memory from cudaMallocAsync, it waits for nothing. Use cudaFreeAsync in the "
           "stream, or wait first.";
  if (first_.earlier_operation.issuer != operation_->issuer) {
    return "They come from different threads of the host, and nothing orders those. Have the first "
           "wait for its work, and then hand over by a join, a mutex or the like; or give each "
           "thread memory of its own.";
  }
  if (first_.earlier_operation.outlasts_its_call) {
    return "A copy from ordinary memory returns once the bytes are set aside, and may land later. "
           "This stream does not wait for that one. Copy in this stream, or call "
           "cudaStreamSynchronize on the copy's.";
  }
  const bool involves_host = subject_of(finding_.party) == "the host" ||
                             subject_of(finding_.other.value_or(Party{})) == "the host";
  return involves_host
             ? "Launches and asynchronous copies return before their work is done. Call "
               "cudaDeviceSynchronize, or wait for the stream or an event, before the host uses "
               "the data."
             : "They are in different streams, and nothing makes one wait for the other. Use "
               "one stream, or cudaEventRecord and cudaStreamWaitEvent.";
}

std::string Conflict::cause_of_stores() const {
  if (conflicting_.count() == 1) {
    return "Let one thread do it, as with `if (threadIdx.x == 0)` in one block, give each thread "
           "an index of its own, or use an atomic.";
  }
  const std::string lead = "This pattern points at the index arithmetic: ";
  if (is_shared_ || first_.pair.distance != Distance::grid)
    return lead +
           "threads of one block come to the same index. It may leave out threadIdx.y, or have too "
           "short a stride.";
  if (first_.earlier_thread == later_thread_)
    return lead + "blocks come to the same indices, as when blockIdx is left out.";
  return lead + "the blocks' shares overlap. A block's first index is usually blockIdx * blockDim.";
}

/// Returns the cause that the ruling or a failed signal suggests, or an empty string.
std::string Conflict::cause_by_ruling() const {
  switch (first_.ruling) {
    case Ruling::lockstep:
      return "This counts on a warp's lanes keeping in step, which no GPU since Volta promises. "
             "Put __syncwarp() between the write and the read, or use __shfl_down_sync.";
    case Ruling::missing_acquire:
      return "The other thread fenced before it set the flag, and this one has seen that. But it "
             "needs a __threadfence() of its own after the wait, or it may use old data from a "
             "cache.";
    case Ruling::lock_without_acquire:
      return "The lock was freed after a fence, but has been taken with none of enough scope. Call "
             "__threadfence() after taking it too.";
    case Ruling::copy_in_flight:
      return "Such a copy is over only at its wait, which a barrier does not replace. Wait for its "
             "group, and then call __syncthreads() if other threads use the data.";
    case Ruling::narrow_scope:
      return "An atomic that ends in _block, or has a block's scope, is atomic only within one "
             "block. Use the plain form.";
    default: break;
  }
  switch (first_.attempt) {
    case Flags::Attempt::no_fence:
      return "If an atomic, a flag or a lock is to hand the data over, a __threadfence() is "
             "missing between the other access and that. One is needed after the wait too. A "
             "thread's fence covers other threads' accesses only from before a __syncthreads().";
    case Flags::Attempt::narrow_fence:
      return "The fence or the atomic that hands the data over has a block's scope, and does not "
             "reach other blocks. Use __threadfence() and the plain atomics.";
    case Flags::Attempt::released:
      return "The other thread does fence and signal afterwards, but this one has not waited for "
             "that signal. It may test the wrong flag or none, take another lock, or rely on the "
             "order in which blocks and warps run.";
    default: break;
  }
  return first_.ruling != Ruling::volatile_data
             ? ""
             : "volatile only makes each access happen, and orders nothing. Use a barrier, an "
               "atomic, or a flag with fences.";
}

std::string Conflict::cause() const {
  if (first_.pair.distance == Distance::operation) return cause_across_operations();
  if (finding_.kind == Kind::same_value_stores) {
    return "A GPU keeps one of the stores, so this works as long as the values agree. To be safe, "
           "let one thread store, or use atomicExch.";
  }
  if (is_random_state_)
    return "Drawing a number changes the state. Give each thread a state of its own.";
  const bool is_lost_update = is_at_one_line() && has_reads_ && stores_ != 0;
  if (std::string cause = cause_by_ruling(); !cause.empty())
    return operation_->is_trial ? cause + " This showed when the launch was run again in reverse."
                                : cause;
  if (has_atomics_) {
    return "An atomic is safe only against other atomics. Within a block, put a __syncthreads() "
           "between the two. Between blocks, use two kernels, or make both accesses atomic.";
  }
  if (is_lost_update)
    return "Threads read, change and write back one value, so some changes are lost. Use atomicAdd "
           "or another atomic.";
  if (is_at_one_line() && !has_reads_) return cause_of_stores();
  if (first_.pair.distance == Distance::grid) {
    return "Blocks run in any order, and __syncthreads() does not reach between them. Write to a "
           "second buffer, or split the kernel in two. Data that are handed over by a flag or a "
           "lock need __threadfence() before it is set.";
  }
  if (!has_several_warps_) {
    return "A __syncwarp() or a __syncthreads() is missing between the two. The lanes of a warp "
           "need not keep in step, and a shuffle or a vote orders no memory.";
  }
  return is_at_one_line() ? "A __syncthreads() is missing. Read into a variable, call it, write, "
                            "and call it again."
                          : "A __syncthreads() is missing between the two. In a loop, one is "
                            "needed before the next round's writes too.";
}

void Conflict::conclude() const {
  // A race that an earlier launch has made an error must not become a warning.
  if (finding_.kind == Kind::same_value_stores ||
      (finding_.kind == Kind::race && finding_.message.empty()))
    finding_.kind = is_same_value_idiom() ? Kind::same_value_stores : Kind::race;
  finding_.message = message();
  if (finding_.message.ends_with('.')) finding_.message.pop_back();
  finding_.cause = cause();
  finding_.figures.clear();
  Footprint(conflicting_).add_to(finding_, "contested");
  if (equal_stores_ != 0) finding_.figures.emplace_back("same_value_stores", equal_stores_);
  if (finding_.kind != Kind::race) finding_.map.clear();
}

}  // namespace ferry::check
