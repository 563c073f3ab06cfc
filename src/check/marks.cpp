#include "check/marks.hpp"

#include "core/arithmetic.hpp"

namespace ferry::check {
namespace {

using ferry_sim::origin_bits;
using ferry_sim::unset_mark;

/// Combines the marks of a load's bytes into a taint. If the worst mark has no origin yet,
/// first_load(offset, is_partial) is given the first such byte, and returns the mark to use.
Taint gather(std::size_t bytes, auto mark_of_byte, auto first_load) {
  Mark worst = 0;
  Taint bad_bytes = 0;
  std::optional<std::size_t> first_unread;
  for (std::size_t i = 0; i < bytes; ++i) {
    const Mark mark = mark_of_byte(i);
    if (mark == 0) continue;
    bad_bytes |= Taint{1} << i % ferry_sim::most_tainted_bytes;
    worst = std::max(worst, mark);
    if (mark == unset_mark && !first_unread) first_unread = i;
  }
  if (worst == unset_mark)
    worst = first_load(first_unread.value(), bad_bytes != ferry_sim::first_bytes(bytes));
  return ferry_sim::make_taint(worst, bad_bytes);
}

}  // namespace

const Origin::Case& Origin::case_for(const ThreadAt& thread) const {
  const bool has_own = thread.thread < by_thread.size() &&
                       by_thread[thread.thread].block_serial == thread.block.serial;
  return has_own ? by_thread[thread.thread] : first;
}

std::pair<Mark, Origin::Case*> Origins::find(Origin::Kind kind, const ThreadAt& thread,
                                             const char* name) {
  auto known = numbers_.find({kind, thread.trace});
  if (known == numbers_.end()) {
    // When the numbers run out, later origins share the last one, and so are reported at its line.
    if (origins_.size() == origin_bits) return {1, nullptr};
    known = numbers_.emplace(std::pair(kind, thread.trace), origin_bits - origins_.size()).first;
    origins_.push_back({kind, thread.trace, name});
  }
  std::vector<Origin::Case>& cases = origins_[origin_bits - known->second].by_thread;
  if (cases.size() <= thread.thread) cases.resize(thread.thread + 1);
  Origin::Case& own = cases[thread.thread];
  if (own.block_serial == thread.block.serial) return {known->second, nullptr};
  own = {thread.block.launch, thread.block.serial, thread.block.rank, thread.thread};
  return {known->second, &own};
}

const Origin* Origins::of(Mark mark) const {
  const std::size_t index = origin_bits - (mark & origin_bits);
  return index < origins_.size() ? &origins_[index] : nullptr;
}

Taint load_taint(Origins& origins, const ThreadAt& thread, AllocationRecord& allocation,
                 Address address, std::size_t bytes) {
  const std::size_t start = address - allocation.start;
  if (allocation.is_open_to_host()) note_unseen_writes(allocation, start, start + bytes);
  return gather(
      bytes,
      [&](std::size_t i) {
        return allocation.written[start + i] ? Mark{0} : mark_at(allocation, start + i);
      },
      [&](std::size_t i, bool is_partial) {
        return origins.note(Origin::Kind::unwritten_memory, thread, allocation.name.c_str(),
                            [&](Origin::Case& load) {
                              std::tie(load.address, load.bytes, load.is_partial) =
                                  std::tuple(address + i, bytes, is_partial);
                              load.is_shared = allocation.is_shared();
                            });
      });
}

Taint load_taint(Origins& origins, const ThreadAt& thread, const ferry_sim::Local& local,
                 Address address, std::size_t bytes) {
  const std::size_t start = address - reinterpret_cast<Address>(local.data);
  if (start > local.bytes || bytes > local.bytes - start) return 0;
  return gather(
      bytes, [&](std::size_t i) { return local.marks[start + i]; },
      [&](std::size_t i, bool is_partial) {
        return origins.note(Origin::Kind::unset_local, thread, local.name, [&](Origin::Case& load) {
          load.is_partial = is_partial;
          if (local.element_bytes == local.bytes) return;
          std::tie(load.address, load.bytes) = std::pair(start + i, local.element_bytes);
        });
      });
}

Mark mark_at(const AllocationRecord& allocation, std::size_t offset) {
  const auto page = allocation.marks.find(offset / shadow_page_bytes);
  return page == allocation.marks.end() ? unset_mark : page->second[offset % shadow_page_bytes];
}

void set_mark(AllocationRecord& allocation, std::size_t offset, Mark mark) {
  allocation.written.assign(offset, offset + 1, false);
  if (allocation.is_open_to_host()) allocation.data()[offset] = poison;
  if (mark == mark_at(allocation, offset)) return;
  allocation.marks.try_emplace(offset / shadow_page_bytes, shadow_page_bytes, unset_mark)
      .first->second[offset % shadow_page_bytes] = mark;
}

void note_unseen_writes(AllocationRecord& allocation, std::size_t first, std::size_t last) {
  constexpr std::size_t word = 4;
  const std::byte* const data = allocation.data();
  const auto has_changed = [](std::byte byte) { return byte != poison; };
  allocation.written.for_each_run(false, first, last, [&](std::size_t at, std::size_t end) {
    while ((at = static_cast<std::size_t>(std::find_if(data + at, data + end, has_changed) -
                                          data)) < end) {
      const std::size_t next = std::min(round_up(at + 1, word), end);
      allocation.written.set(at / word * word, next);
      at = next;
    }
  });
}

}  // namespace ferry::check
