#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace ferry {

/// Refuses a file that cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Readers see the old file or all of the new one. A pipe or a terminal is written directly.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new folder that only this user can enter, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ferry
