#include "sdk/cuda/runtime/journal_entry.hpp"

#include "sdk/cuda/runtime/checked_process.hpp"

namespace ferry::cudart {

using sdk::set_text;

JournalEntry::JournalEntry(const executor::Launch& launch) {
  if (!journal()) return;
  if (!checker()) journal()->has_unchecked_launch = true;
  const std::uint64_t number = journal()->launch_count++;
  if (number >= journal()->launches.size()) return;
  const ferry_sim::Index grid = launch.configuration.grid;
  const ferry_sim::Index block = launch.configuration.block;
  entry_ = &journal()->launches[number];
  set_text(entry_->kernel, executor::name_of(*launch.kernel));
  entry_->grid = {grid.x, grid.y, grid.z};
  entry_->block = {block.x, block.y, block.z};
  entry_->shared_bytes = launch.configuration.shared_bytes;
}

void JournalEntry::finish(cudaError_t status, double seconds) const {
  if (!entry_) return;
  entry_->seconds = seconds;
  set_text(entry_->status, cudaGetErrorName(status));
}

}  // namespace ferry::cudart
