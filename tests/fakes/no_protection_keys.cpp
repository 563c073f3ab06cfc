// Preloaded, this makes a processor seem to lack memory protection keys, as Arm's and older ones
// do.
#include <sys/mman.h>

#include <cerrno>

extern "C" int pkey_alloc(unsigned, unsigned) noexcept {
  errno = ENOSPC;
  return -1;
}
