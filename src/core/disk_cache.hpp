#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ferry {

/// A digest of a list of texts, in which ("ab", "c") and ("a", "bc") differ.
class CacheKey {
 public:
  CacheKey& add(std::string_view text);
  const std::string& hex() const { return hex_; }

 private:
  std::string hex_;
};

/// A cache of results that can be recomputed, so any failure here is a miss and never an error.
class DiskCache {
 public:
  /// Opens the folder `section` in FERRY_CACHE_DIR, or else in ferry/ under the user's cache
  /// folder. Entries are code that will be run, so a folder that anyone else can write is not used.
  /// `share` is the fraction of FERRY_CACHE_MIB that the section may fill.
  explicit DiskCache(std::string_view section, double share = 0.5);

  std::optional<std::string> find(const CacheKey& key) const;
  /// When the section outgrows its share, this removes the least recently used entries.
  void store(const CacheKey& key, std::string_view value) const;

 private:
  std::filesystem::path folder_;  // Empty when there is no usable folder.
  std::size_t max_bytes_;
};

}  // namespace ferry
