#include "check/undo_log.hpp"

#include "core/arithmetic.hpp"

namespace ferry::check {

void UndoLog::save(AllocationRecord& allocation, std::size_t offset, std::size_t bytes) {
  constexpr std::size_t most_pages = 64 * mib / shadow_page_bytes;
  if (!is_whole_ || allocation.is_shared()) return;
  // Give up on a log that grows too large, and on the kernels' heap: a kernel may free that memory,
  // after which its record can be destroyed.
  if (!is_in_trial_ && (pages_.size() > most_pages || allocation.space == Space::kernel_heap)) {
    is_whole_ = false;
    return pages_.clear();
  }
  for (std::size_t at = offset / shadow_page_bytes * shadow_page_bytes; at < offset + bytes;
       at += shadow_page_bytes) {
    const auto [page, is_new] = pages_.try_emplace({&allocation, at});
    if (!is_new) continue;
    const std::size_t count = std::min(shadow_page_bytes, allocation.bytes - at);
    const std::uint64_t* const written = allocation.written.words() + at / 64;
    page->second = {{allocation.data() + at, allocation.data() + at + count},
                    {written, written + divide_up(count, 64)}};
    writers_.try_emplace(&allocation, allocation.writer);
  }
}

void UndoLog::exchange() {
  is_in_trial_ = true;
  for (auto& [place, page] : pages_) {
    const auto [allocation, at] = place;
    if (allocation->freed) continue;
    std::swap_ranges(page.bytes.begin(), page.bytes.end(), allocation->data() + at);
    std::swap_ranges(page.written.begin(), page.written.end(),
                     allocation->written.words() + at / 64);
  }
  for (auto& [allocation, writer] : writers_) std::swap(allocation->writer, writer);
}

}  // namespace ferry::check
