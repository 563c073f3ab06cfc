#pragma once

#include <mutex>
#include <set>
#include <utility>

#include "sdk/cuda/runtime/status.hpp"

namespace ferry::cudart {

/// The objects of one type that the program has created and not yet destroyed.
template <class Object>
class Handles {
 public:
  static Object* create(Object object) {
    const std::lock_guard lock(all().mutex_);
    return *all().live_.insert(new Object(std::move(object))).first;
  }

  /// Calls use(object) under the table's lock. Refuses a handle that is not live.
  static auto with(Object* handle, const auto& use) {
    const std::lock_guard lock(all().mutex_);
    require(all().live_.contains(handle), cudaErrorInvalidResourceHandle);
    return use(*handle);
  }

  static Object copy_of(Object* handle) {
    return with(handle, [](const Object& object) { return object; });
  }

  static void destroy(Object* handle) {
    with(handle, [](Object& object) { all().live_.erase(&object); });
    delete handle;
  }

  static void destroy_all() {
    const std::lock_guard lock(all().mutex_);
    for (const Object* const object : std::exchange(all().live_, {})) delete object;
  }

 private:
  static Handles& all() {
    static auto* const kept = new Handles;  // Never destroyed: a program's destructors may need it.
    return *kept;
  }

  std::mutex mutex_;
  std::set<Object*> live_;
};

}  // namespace ferry::cudart
