#include "runtime/launch_log.hpp"

#include <algorithm>

namespace ferry::detail {
namespace {
constexpr std::size_t max_entries = 32;
}

void LaunchLog::add(const backend::Queue& queue, const std::string& kernel) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.queue == &queue && entry.kernel == kernel;
  });
  if (known != entries_.end()) {
    known->last_launch = ++launches_;
    return;
  }
  if (entries_.size() == max_entries) {
    entries_.erase(std::ranges::min_element(entries_, {}, &Entry::last_launch));
    dropped_some_ = true;
  }
  entries_.push_back({&queue, kernel, ++launches_});
}

LaunchLog::Mark LaunchLog::mark() const {
  const std::lock_guard lock(mutex_);
  return launches_;
}

void LaunchLog::clear(const backend::Queue* queue, Mark mark) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) {
    return (!queue || entry.queue == queue) && entry.last_launch <= mark;
  });
  if (entries_.empty()) dropped_some_ = false;
}

std::vector<std::string> LaunchLog::suspects() const {
  const std::lock_guard lock(mutex_);
  std::vector<Entry> ordered = entries_;
  std::ranges::sort(ordered, {}, &Entry::last_launch);
  std::vector<std::string> names;
  if (dropped_some_) names.emplace_back("...");
  for (const Entry& entry : ordered) {
    std::erase(names, entry.kernel);
    names.push_back(entry.kernel);
  }
  return names;
}

}  // namespace ferry::detail
