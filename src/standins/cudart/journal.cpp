#include "standins/cudart/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace ferry::cudart {
namespace {

using standins::Journal;

Journal* open_journal() {
  const char* const path = std::getenv(Journal::variable);
  const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  const bool is_whole = lseek(file, 0, SEEK_END) == sizeof(Journal);
  void* const mapping =
      is_whole ? mmap(nullptr, sizeof(Journal), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
               : MAP_FAILED;
  close(file);
  return mapping == MAP_FAILED ? nullptr : static_cast<Journal*>(mapping);
}

void set_text(auto& field, std::string_view text) { text.copy(field.data(), field.size()); }

}  // namespace

Journal* journal() {
  static Journal* const opened = open_journal();
  return opened;
}

JournalEntry::JournalEntry(const sim::Launch& launch) {
  if (!journal()) return;
  const std::uint64_t number = journal()->launch_count++;
  if (number >= journal()->launches.size()) return;
  const ferry_sim::Index grid = launch.configuration.grid;
  const ferry_sim::Index block = launch.configuration.block;
  entry_ = &journal()->launches[number];
  set_text(entry_->kernel, sim::name_of(*launch.kernel));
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
