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

/// Results that can be made again, so whatever goes wrong here is a miss and never an error.
class DiskCache {
 public:
  /// In FERRY_CACHE_DIR, else in ferry/ under the user's cache folder. Entries are code that will
  /// be run, so a folder that anyone else can write is not used.
  /// It holds that share of FERRY_CACHE_MIB.
  explicit DiskCache(std::string_view section, double share = 0.5);

  std::optional<std::string> find(const CacheKey& key) const;
  /// Past its share, a section drops what was used longest ago.
  void store(const CacheKey& key, std::string_view value) const;

 private:
  std::filesystem::path folder_;  // Empty when there is no usable one.
  std::size_t max_bytes_;
};

}  // namespace ferry
