#pragma once

#include <mutex>
#include <set>

#include "sdk/cuda/runtime/status.hpp"

namespace ferry::cudart {

/// A base class for objects that other objects own, and whose addresses serve as the program's
/// handles. It tracks the live ones, so that a handle can be validated.
template <class Object>
class Registered {
 public:
  Registered(const Registered&) = delete;
  Registered& operator=(const Registered&) = delete;

  static bool exists(Object* handle) {
    const std::lock_guard lock(all().mutex);
    return all().live.contains(handle);
  }

  /// Refuses a handle that leads to no such object.
  static Object& at(Object* handle) {
    require(exists(handle));
    return *handle;
  }

 private:
  friend Object;

  struct Registry {
    std::mutex mutex;
    std::set<const Registered*> live;
  };

  Registered() {
    const std::lock_guard lock(all().mutex);
    all().live.insert(this);
  }
  ~Registered() {
    const std::lock_guard lock(all().mutex);
    all().live.erase(this);
  }

  static Registry& all() {
    static auto* const kept =
        new Registry;  // Never destroyed: a program's destructors may need it.
    return *kept;
  }
};

}  // namespace ferry::cudart
