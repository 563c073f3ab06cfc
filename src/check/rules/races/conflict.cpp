#include "check/rules/races/conflict.hpp"

#include "check/footprint.hpp"
#include "core/arithmetic.hpp"

namespace ferry::check {

using enum Access::Kind;
using Distance = HappensBefore::Distance;

Conflict::Conflict(Finding& finding, const MemoryAccess& access, Side earlier, Distance distance)
    : finding_(finding),
      operation_(access.operation),
      earlier_(earlier),
      later_{access.kind, access.thread},
      distance_(distance),
      allocation_start_(access.allocation->start),
      is_shared_(access.allocation->is_shared()),
      allocation_name_(name_of(*access.allocation)),
      element_(element_at(*access.allocation, access.address, access.bytes)),
      unit_(unit_of(*access.allocation, access.bytes)),
      conflicting_(divide_up(access.allocation->bytes, unit_.bytes)) {}

void Conflict::add(const MemoryAccess& access, Access::Kind earlier) {
  if (access.allocation->start != allocation_start_) return;
  conflicting_.set(
      access.offset() / unit_.bytes,
      std::min(divide_up(access.offset() + access.bytes, unit_.bytes), conflicting_.size()));
  has_reads_ |= access.kind == read || earlier == read;
  if (access.kind == write && earlier == write) ++stores_;
}

bool Conflict::is_at_one_line() const {
  const Place& here = finding_.party.place;
  return finding_.other && here.line == finding_.other->place.line &&
         here.file == finding_.other->place.file;
}

std::string Conflict::message() const {
  const Party other = finding_.other.value_or(Party{});
  if (distance_ == Distance::operation) {
    return fmt::format("{} {} {} while {} may still {} it", subject_of(finding_.party),
                       verb_of(later_.kind), element_, subject_of(other),
                       earlier_.kind == read ? "read" : "write");
  }
  const char* const whose = distance_ == Distance::warp    ? "another lane of its warp"
                            : distance_ == Distance::block ? "another thread of its block"
                                                           : "a thread of another block";
  if (has_reads_ || stores_ == 0) {
    return fmt::format("a thread of kernel {} {} {}, which {} {}, with nothing to order the two",
                       operation_->kernel, verb_of(later_.kind), element_, whose,
                       verb_of(earlier_.kind));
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
  if (is_shared_ || distance_ != Distance::grid)
    return lead +
           "threads of one block come to the same index. It may leave out threadIdx.y, or have too "
           "short a stride.";
  if (earlier_.thread == later_.thread)
    return lead + "blocks come to the same indices, as when blockIdx is left out.";
  return lead + "the blocks' shares overlap. A block's first index is usually blockIdx * blockDim.";
}

std::string Conflict::cause() const {
  if (finding_.kind == Kind::implicit_warp_sync) {
    return "This counts on a warp's lanes keeping in step, which no GPU since Volta promises. Put "
           "__syncwarp() between the write and the read, or use __shfl_down_sync.";
  }
  if (distance_ == Distance::operation) return cause_across_operations();
  if (earlier_.kind == atomic && later_.kind == atomic)
    return "An atomic that ends in _block is atomic only within one block. Use the plain form.";
  if (earlier_.kind == atomic || later_.kind == atomic) {
    return "An atomic is safe only against other atomics. Make both so, or part them with a "
           "barrier within a block, and with the end of a kernel between blocks.";
  }
  if (is_at_one_line() && has_reads_ && stores_ != 0) {
    return fmt::format(
        "Threads read, change and write back one value, so some changes are lost. Use atomicAdd "
        "or another atomic.{}",
        operation_->has_used_atomics
            ? " If a lock is meant to guard it, call __threadfence() before freeing that."
            : "");
  }
  if (is_at_one_line() && !has_reads_) return cause_of_stores();
  if (distance_ == Distance::grid) {
    return "Blocks run in any order, and __syncthreads() does not reach between them. Write to a "
           "second buffer, or split the kernel in two. Data that are handed over by a flag or a "
           "lock need __threadfence() before it is set.";
  }
  return is_at_one_line() ? "A __syncthreads() is missing. Read into a variable, call it, write, "
                            "and call it again."
                          : "A __syncthreads() is missing between the two. In a loop, one is "
                            "needed before the next round's writes too.";
}

void Conflict::conclude() const {
  finding_.message = message();
  if (finding_.message.ends_with('.')) finding_.message.pop_back();
  finding_.cause = cause();
  finding_.figures.clear();
  Footprint(conflicting_).add_to(finding_, "contested");
  if (equal_stores_ != 0) finding_.figures.emplace_back("same_value_stores", equal_stores_);
  if (finding_.kind != Kind::race) finding_.map.clear();
}

}  // namespace ferry::check
