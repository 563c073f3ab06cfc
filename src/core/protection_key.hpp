#pragma once

#include <sys/mman.h>

namespace ferry {

/// Returns the memory protection key that makes device memory inaccessible to host code, or a
/// negative number if there is none. A process has only 15 keys, so all device memory shares one.
inline int protection_key() {
  static const int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  return key;
}

/// Lets the calling thread access pages with that key for a scope. It makes no system call.
class KeyAccess {
 public:
  KeyAccess() {
    if (protection_key() < 0) return;
    rights_before_ = pkey_get(protection_key());
    pkey_set(protection_key(), 0);
  }
  KeyAccess(const KeyAccess&) = delete;
  KeyAccess& operator=(const KeyAccess&) = delete;
  ~KeyAccess() {
    if (protection_key() >= 0) pkey_set(protection_key(), static_cast<unsigned>(rights_before_));
  }

 private:
  int rights_before_ = 0;
};

}  // namespace ferry
