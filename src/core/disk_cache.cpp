#include "core/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <functional>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace ferry {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_entry_bytes = gib;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// An entry is its checksum followed by the value. The checksum covers the key too, so an entry
/// that is stored under the wrong name counts as damaged.
std::string checksum(CacheKey key, std::string_view value) { return key.add(value).hex(); }

fs::path cache_root() {
  if (fs::path chosen = environment("FERRY_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "ferry";
  if (const fs::path home = environment("HOME"); home.is_absolute()) return home / ".cache/ferry";
  return {};
}

bool is_private(const fs::path& folder) {
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Returns whether the file is one that the cache has made. No other file may be removed.
bool is_entry(const std::string& name) {
  return (name.size() == 32 && name.find_first_not_of("0123456789abcdef") == npos) ||
         (name.starts_with(".ferry-") && name.ends_with(".part"));
}

void keep_within(const fs::path& folder, std::size_t max_bytes) {
  struct Entry {
    fs::file_time_type used;
    std::size_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code failed;
  for (fs::directory_iterator at(folder, failed); at != end(at); at.increment(failed)) {
    const std::size_t bytes = at->file_size(failed);
    if (!failed && is_entry(at->path().filename()))
      entries.push_back({at->last_write_time(failed), round_up(bytes, 4 * kib), at->path()});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  for (std::size_t total = 0; const Entry& entry : entries) {
    total += entry.bytes;
    if (total > max_bytes) fs::remove(entry.path, failed);
  }
}

}  // namespace

CacheKey& CacheKey::add(std::string_view text) {
  hex_ = digest(hex_ + digest(text));
  return *this;
}

DiskCache::DiskCache(std::string_view section, double share)
    : max_bytes_(environment_number("FERRY_CACHE_MIB", 0, SIZE_MAX / mib).value_or(1024) *
                 static_cast<std::size_t>(share * mib)) {
  const fs::path root = cache_root();
  if (root.empty() || max_bytes_ == 0) return;
  std::error_code ignored;
  fs::create_directories(root, ignored);
  const fs::path folder = root / section;
  mkdir(folder.c_str(), S_IRWXU);
  if (is_private(folder)) folder_ = folder;
}

std::optional<std::string> DiskCache::find(const CacheKey& key) const {
  std::error_code ignored;
  if (folder_.empty() || !fs::is_regular_file(folder_ / key.hex(), ignored)) return {};
  try {
    const std::string entry = read_file(folder_ / key.hex(), max_entry_bytes);
    std::string value = entry.substr(std::min(key.hex().size(), entry.size()));
    if (!entry.starts_with(checksum(key, value))) return {};
    utimensat(AT_FDCWD, (folder_ / key.hex()).c_str(), nullptr, 0);
    return value;
  } catch (const Error&) {
    return {};
  }
}

void DiskCache::store(const CacheKey& key, std::string_view value) const {
  if (folder_.empty() || value.size() > max_bytes_ / 2) return;
  try {
    write_file(folder_ / key.hex(), checksum(key, value), value);
  } catch (const Error&) {
    // A full or read-only disk costs a compilation next time, and nothing else.
  }
  keep_within(folder_, max_bytes_);
}

}  // namespace ferry
