#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/descriptor.hpp"

namespace ferry {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// A file or a pipe, read from its start. One that cannot be read is refused.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  /// Returns fewer than `bytes` only at the end.
  std::size_t read(void* to, std::size_t bytes);
  /// Returns nothing for a pipe, whose length is unknown.
  std::optional<std::size_t> bytes_left() const;

 private:
  std::filesystem::path path_;
  File file_;
};

/// Refuses a file that cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);
[[noreturn]] void refuse_size(std::string_view name, std::size_t max_bytes);

enum class StandardOutput { free, holds_text };

/// Checks an output path that the user gave, before any work is done. It fails now as write_file
/// would later, as far as that can be foreseen. It also refuses to replace a source file, since
/// that usually means that an option's value was forgotten.
void check_output(const std::filesystem::path& path,
                  StandardOutput standard_output = StandardOutput::free);

/// Writes `bytes` and then `more`, replacing the file atomically and keeping its owner and
/// permissions. A pipe, a terminal or standard output is written directly.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                std::string_view more = {});

/// Returns a cheap substitute for a hash of the file: its name, size and ctime. Unlike the
/// modification time, the ctime cannot be set back by `cp -p` or `touch`.
std::string stamp_of(const std::string& file);

/// Returns whether two paths name the same file, which need not exist yet.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);
bool is_standard_output(const std::filesystem::path& path);

/// A file in memory. It works on a full disk, and is never left behind however the process ends.
class MemoryFile {
 public:
  explicit MemoryFile(const char* name);

  int descriptor() const { return file_.get(); }
  /// Returns a path by which this process and its children can open the file.
  const std::filesystem::path& path() const { return path_; }
  void resize(std::size_t bytes) const;

 private:
  Descriptor file_;
  std::filesystem::path path_;
};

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
