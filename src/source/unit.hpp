#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/disk_cache.hpp"
#include "core/files.hpp"

namespace ferry::source {

/// A source and all that it may include, read once. Compilers get these copies and not the files,
/// so a binary always matches its cache key, and a header may be in any encoding.
class Unit {
 public:
  /// `name` is for messages. `folder` is searched for headers before `include_dirs`.
  Unit(std::string_view bytes, std::string name, const std::filesystem::path& folder,
       const std::vector<std::string>& include_dirs, const std::vector<std::string>& defines);

  static Unit from_file(const std::string& path, const std::vector<std::string>& include_dirs,
                        const std::vector<std::string>& defines);

  const std::string& name() const { return name_; }
  /// The source after its defines, with its lines numbered as the user sees them.
  const std::string& text() const { return text_; }

  /// Nothing if the source may depend on a file that was not read.
  std::optional<CacheKey> key() const;

  /// Writes the headers, <ferry/kernel.h> too, and returns the folders for a compiler to search.
  std::vector<std::string> write_headers(const TemporaryFolder& scratch) const;

 private:
  void read_headers(std::string_view text);

  std::string name_;
  std::string text_;
  std::vector<std::filesystem::path> search_path_;
  std::map<std::filesystem::path, std::string> headers_;
  bool has_computed_include_ = false;
  bool has_unread_header_ = false;
};

}  // namespace ferry::source
