#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace ferry {

/// A thread-safe cache that evicts the least recently used value. A hit allocates nothing.
template <class Value>
class Recent {
 public:
  using Shared = std::shared_ptr<const Value>;

  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  /// Values are made and destroyed outside the lock, since both may take long.
  template <class Make>
  Shared find_or_make(std::string_view key, const Make& make) {
    if (Shared found = find(key)) return found;
    const Shared made = make();
    Shared evicted;
    const std::lock_guard lock(mutex_);
    Shared kept = entries_.try_emplace(std::string(key), Entry{made, ++uses_}).first->second.value;
    if (entries_.size() > capacity_) {
      const auto oldest = std::ranges::min_element(
          entries_, {}, [](const auto& entry) { return entry.second.last_use; });
      evicted = std::move(oldest->second.value);
      entries_.erase(oldest);
    }
    return kept;
  }

 private:
  struct Entry {
    Shared value;
    std::uint64_t last_use;
  };

  Shared find(std::string_view key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_use = ++uses_;
    return found->second.value;
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace ferry
