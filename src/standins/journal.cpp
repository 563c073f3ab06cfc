#include "standins/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace ferry::standins {
namespace {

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

}  // namespace

Journal* journal() {
  static Journal* const opened = open_journal();
  return opened;
}

}  // namespace ferry::standins
